// Each query that takes a tag gets one answer, in order, made of what was last written to its tag.
// The solver picks any one query, and the answer whose turn it is must be that query's.

localparam TAG_BITS = $bits(tag);

// The engine takes only a tag that is offered, and writes only to tags that have no result yet.
reg [TAGS-1:0] running = 0;
always @(posedge clk)
  running <= rst ? 0 : running & ~(result_write << result_tag) | take_tag << tag;
always @* begin
  assume (!take_tag || has_tag);
  assume (!image_write || running[image_tag] && image_layer < LAYERS);
  assume (!corrected_write || running[corrected_tag]);
  assume (!match_write || running[match_tag]);
  assume (!result_write || running[result_tag]);
end

// The copy of the firm chains, with a different image at each address of a layer or a slot.
reg [1:0] copied = 0;
always @(posedge clk) if (chains__read) copied <= {chains__slot, 1'b0} ^ chains__layer;
assign chains__image = copied;

wire moves = answer__valid && answer__ready, answered = moves && answer_last;
wire [TAG_BITS+1:0] owed;
balance #(TAG_BITS + 2) queries (clk, rst, take_tag, answered, owed);
reg [1:0] beat = 0;
always @(posedge clk) beat <= rst || answered ? 0 : beat + moves;

// What has been written for the picked query, and for one of its layers.
(* anyseq *) wire pick;
(* anyseq *) wire [1:0] pick_layer;
reg following = 0, has_image = 0, has_count = 0, has_match = 0;
reg [TAG_BITS+1:0] ahead = 0;
reg [TAG_BITS-1:0] my_tag = 0;
reg [1:0] my_layer = 0, value = 0, known = 0, count = 0;
reg [$bits(result_outcome_passes)-1:0] passes = 0;
reg has_result = 0, unsettled = 0, skipped = 0, found = 0, slot = 0;
always @(posedge clk) begin
  if (following && !has_result) begin
    if (image_write && image_tag == my_tag && image_layer == my_layer)
      {has_image, value, known} <= {1'b1, image_state_value, image_state_known};
    if (corrected_write && corrected_tag == my_tag) {has_count, count} <= {1'b1, corrected_count};
    if (match_write && match_tag == my_tag)
      {has_match, found, slot} <= {1'b1, match_chain_found, match_chain_slot};
    if (result_write && result_tag == my_tag) begin
      {has_result, passes} <= {1'b1, result_outcome_passes};
      {unsettled, skipped} <= {result_outcome_unsettled, result_outcome_skipped};
    end
  end
  if (rst) following <= 0;
  else if (!following && take_tag && pick) begin
    {following, my_tag, my_layer} <= {1'b1, tag, pick_layer};
    {has_image, has_count, has_match, has_result} <= 0;
    ahead <= owed - answered;
  end else if (following && answered) begin
    following <= ahead != 0;
    ahead <= ahead - 1;
  end
end

wire my_turn = following && ahead == 0;
wire waiting = my_turn && has_result && !answer__valid;
reg [LATENCY-1:0] waited = 0;
always @(posedge clk) waited <= waiting && answer__ready && !rst ? {waited, 1'b1} : 0;

// Whether the offered beat is the due one of the picked query's answer.
reg is_mine;
always @* begin
  is_mine = answer_passes == passes && (!has_count || answer_corrected == count);
  if (has_match) begin
    is_mine &= answer_status == (unsettled ? UNSETTLED : found ? RECALLED : NO_MATCH);
    is_mine &= answer_slot == (found && !unsettled && slot);
    if (skipped) is_mine &= answer_unknown == 0 && answer_image == ({slot, 1'b0} ^ beat);
  end
  if (!skipped && has_image && beat == my_layer)
    is_mine &= answer_unknown == ~known && answer_image == (value & known);
end

// The tags that have a result and are not yet read out, and all the tags that are not.
wire [TAGS-1:0] finished = its_complete | its_is_next << its_upcoming | its_reading << its_oldest;
wire [TAG_BITS:0] tags_out = credits_out - its_freeing;

// A later query finished first, with every tag out.
reg was_overtaken = 0;
wire overtaken = my_turn && !has_result && finished != 0 && !has_tag;
always @(posedge clk) was_overtaken <= following && (was_overtaken || overtaken);

wire stalled, steady;
offer #($bits(answer__payload)) answers (
  clk, rst, answer__valid, answer__ready, answer__payload, stalled, steady
);

always @* begin
  steady_while_stalled: assert (steady);
  tag_is_free: assert (!has_tag || !running[tag]);
  idle_when_none_is_owed: assert (idle == (owed == 0));
  tag_when_idle: assert (has_tag || !idle);
  no_confirm_when_idle: assert (!(chains__confirm && idle));
  none_is_lost: assert (!waited[LATENCY-1]);
  if (answer__valid) begin
    no_extra_answer: assert (owed != 0);
    right_length: assert (answer_last == (beat == LAYERS - 1));
  end
  if (answer__valid && my_turn) begin
    in_order: assert (has_result);
    own_answer: assert (is_mine);
  end
  overtaken_then_answered: cover (my_turn && answered && was_overtaken && stalled);
  skipped_answer: cover (my_turn && answered && skipped && has_match && slot);
end

// Lemmas, which make the whole inductive. Beats pass an inner register, and then the output's.
wire [2:0] inner_beat = beat + answer__valid, next_beat = inner_beat + its_has_beat;
wire inner_is_next = inner_beat == LAYERS, leaving = next_beat >= LAYERS;
wire [1:0] inner_layer = inner_is_next ? 0 : inner_beat;
wire [1:0] next_layer = leaving ? next_beat - LAYERS : next_beat;
wire [TAG_BITS-1:0] my_place = my_tag - its_oldest;
reg tags_in_a_row;
always @* begin
  tags_in_a_row = tag == TAG_BITS'(its_oldest + tags_out) && tags_out <= TAGS;
  for (int n = 0; n < TAGS; n++)
    if (running[n] + finished[n] != 2'(TAG_BITS'(n - its_oldest) < tags_out)) tags_in_a_row = 0;
end

localparam OUTCOME = $bits(result_outcome);
always @* if (LEMMAS) begin
  lemma_tags: assert (tags_in_a_row);
  lemma_credits: assert (has_tag == (credits_out != TAGS) && all_back == (credits_out == 0));
  lemma_ahead: assert (
    its_upcoming == TAG_BITS'(its_oldest + its_reading) && !(its_reading && its_complete[its_oldest])
    && credits_out <= TAGS && (!its_freeing || credits_out != 0 && its_has_beat && its_chains__layer == 0)
  );
  lemma_waits: assert (
    !waiting || (!waited[0] || its_is_next || its_reading) && (!waited[1] || its_reading) && (!waited[2] || its_has_beat)
  );
  lemma_owed: assert (owed == tags_out + leaving && (!following || ahead < owed));
  lemma_beats: assert (
    beat < LAYERS && its_chains__layer == next_layer
    && (its_chains__layer == 0 || its_reading)
    && (!its_has_beat || its_answer_layer == inner_layer)
  );
  lemma_no_gap: assert (its_has_beat || inner_layer == 0);
  if (its_has_beat && following && ahead == inner_is_next) lemma_fetched: assert (
    has_result && fetched_outcome[OUTCOME-2:0] == {skipped, passes, unsettled}
    && (!has_count || fetched_corrected == count)
    && (!has_match || fetched_chain == {slot, found} && copied == ({slot, 1'b0} ^ inner_layer))
    && (!has_image || inner_layer != my_layer || fetched_state == {known, value})
  );
  if (following && ahead >= leaving) begin
    lemma_place: assert (my_place == ahead - leaving && has_result == finished[my_tag]);
    lemma_kept: assert (
      (!has_result || kept_outcomes[my_tag*OUTCOME+:OUTCOME-1] == {skipped, passes, unsettled})
      && (!has_count || kept_corrections[my_tag*2+:2] == count)
      && (!has_match || kept_matches[my_tag*2+:2] == {slot, found})
      && (!has_image || my_layer < LAYERS
          && kept_reported_images[{my_layer, my_tag}*4+:4] == {known, value})
    );
  end
end
