// A flag says that a chain is firm under the weights of now. So when a stored bit changes, every
// flag is 0 and stays so until the next recall is admitted, and no recall is then under way that
// could set one from the old weights. Resets may come at any time, in mid-write too.

reg started = 0, unconfirmed = 0, was_flagged = 0;
reg [$bits(store)-1:0] old_store = 0;
wire changed = started && store != old_store;
always @(posedge clk) begin
  started <= 1;
  old_store <= store;
  unconfirmed <= changed || unconfirmed && !admitted;
  was_flagged <= flags != 0;
end

reg written = 0, cut_short = 0;
always @(posedge clk) begin
  if (changed) written <= 1;
  if (changed && rst) cut_short <= 1;
end

// Answers that skip passes come from a copy of the chains. Word n of both is in slot n % SLOTS.
localparam SLOTS = $bits(occupied), PIXELS = $bits(ans_image);
reg copy_agrees;
always @* begin
  copy_agrees = 1;
  for (int n = 0; n < $bits(images); n++)
    if (occupied[n/PIXELS%SLOTS] && copies[n] != images[n]) copy_agrees = 0;
end

always @* begin
  assume (started || copy_agrees);
  copy_is_the_store: assert (copy_agrees);
  if (changed) begin
    write_clears_flags: assert (flags == 0);
    no_recall_in_a_write: assert (!(admitted || in_barrel || tags_out || answering));
  end
  // The matcher reads the flags through a register.
  if (unconfirmed) flags_stay_clear: assert (flags == 0 && row_flags == 0);
  flag_cleared: cover (changed && was_flagged);
  recall_after_a_reset_in_a_write: cover (cut_short && unconfirmed && admitted);
  flag_set_after_a_write: cover (written && flags != 0);
end
