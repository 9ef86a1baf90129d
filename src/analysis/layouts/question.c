#include "analysis/layouts/question.h"

// Without a target, a layout that is not AMD's or Intel's may well be for a recent NVIDIA GPU.
static BankModel matrix_model(const Question *question, const NamedLayout *subject) {
  bool is_foreign =
      str_contains(subject->text, S("amd_")) || str_contains(subject->text, S("dpas"));
  return question->has_target || is_foreign ? question->banks : gpu_banks(usual_gpu(VENDOR_NVIDIA));
}

static BankAnswer *answer_banks(Arena *arena, const Question *question,
                                const NamedLayout *subject) {
  Transfer transfer = {&subject->layout, &question->shared->layout, question->element_bits,
                       question->is_store};
  BankAnswer *answer = ARENA_NEW(arena, BankAnswer, 1);
  BankModel model = matrix_model(question, subject);
  answer->plain = banks_simulate(&transfer, &question->banks, MOVE_PLAIN);
  answer->matrix = banks_simulate(&transfer, &model, MOVE_BEST);
  bool is_old = !question->release && str_starts(question->shared->text, S("#triton_gpu."));
  answer->advice = advise_shared_layout(arena, &transfer, 1, &question->banks, (BufferUse){0},
                                        release_rules(is_old ? OLDEST_RELEASE : question->release));
  return answer;
}

// `first`, plus each combination of `steps`.
static AnswerList list_span(Arena *arena, uint64_t first, const Matrix *steps) {
  AnswerList list = {.total = bit_at(steps->count)};
  for (uint64_t i = 0; i < MIN(list.total, ANSWER_MAX_ITEMS); i++)
    VEC_PUSH(arena, &list.listed, first ^ matrix_apply(steps, i));
  return list;
}

Answer answer_question(Arena *arena, const Question *question, const NamedLayout *subject) {
  const Layout *layout = &subject->layout;
  Answer answer = {.question = question, .subject = subject};
  if (question->element.known) {
    Matrix inverse = layout_invert(layout), copies = matrix_kernel(&layout->bases);
    answer.owners =
        list_span(arena, matrix_apply(&inverse, (uint64_t)question->element.value), &copies);
  }
  if (layout->storage != IN_REGISTERS)
    return answer;
  if (question->thread.known) {
    Matrix registers = layout_bases(layout, INPUT_REGISTER);
    uint64_t place = layout_place(layout, INPUT_LANE, (uint64_t)question->thread.value) |
                     layout_place(layout, INPUT_BLOCK, question->block);
    answer.held = list_span(arena, layout_apply(layout, place), &registers);
  }
  if (question->shared)
    answer.banks = answer_banks(arena, question, subject);
  if (question->to) {
    answer.conversion = ARENA_NEW(arena, Conversion, 1);
    *answer.conversion = convert_classify(layout, &question->to->layout, question->element_bits,
                                          &question->banks, release_rules(question->release));
  }
  return answer;
}
