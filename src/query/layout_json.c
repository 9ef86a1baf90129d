#include "query/layout_json.h"

#include "layout/describe.h"

static void write_element(JsonWriter *json, const char *key, const Layout *layout,
                          uint64_t element) {
  json_begin_array(json, key);
  for (unsigned axis = 0; axis < layout->rank; axis++)
    json_int(json, NULL, (int64_t)layout_coordinate(layout, element, axis));
  json_end_array(json);
}

static void write_bases(JsonWriter *json, const Layout *layout) {
  json_begin_object(json, "bases");
  for (Input input = 0; input < INPUT_COUNT; input++) {
    if (!layout_has_input(layout, input))
      continue;
    Matrix bases = layout_bases(layout, input);
    json_begin_array(json, input_name(input));
    MATRIX_EACH (basis, &bases)
      write_element(json, NULL, layout, *basis);
    json_end_array(json);
  }
  json_end_object(json);
}

void json_layout_fields(JsonWriter *json, Arena *arena, const Layout *layout) {
  static const char *const storages[] = {[IN_REGISTERS] = "registers",
                                         [IN_SHARED_MEMORY] = "shared_memory",
                                         [IN_TENSOR_MEMORY] = "tensor_memory"};
  json_begin_array(json, "shape");
  for (unsigned axis = 0; axis < layout->rank; axis++)
    json_int(json, NULL, (int64_t)layout_extent(layout, axis));
  json_end_array(json);
  json_cstring(json, "storage", storages[layout->storage]);
  json_string(json, "description", layout_describe(arena, layout));
  write_bases(json, layout);
  if (layout->pad_count)
    JSON_OBJECTS_BY_INDEX (json, "padding", i, layout->pad_count) {
      json_int(json, "interval", layout->pads[i].interval);
      json_int(json, "amount", layout->pads[i].amount);
    }
}

static void write_totals(JsonWriter *json, const BankSimulation *simulation) {
  json_cstring(json, "instruction", simulation->instruction);
  json_int(json, "banks", simulation->banks);
  json_int(json, "vector_bits", simulation->vector_bits);
  json_int(json, "ways", simulation->ways);
  json_int(json, "passes", (int64_t)simulation->passes);
  json_int(json, "waves", (int64_t)simulation->waves);
  json_bool(json, "misaligned", simulation->is_misaligned);
  json_bool(json, "estimated", simulation->is_estimate);
}

void json_simulation_fields(JsonWriter *json, Arena *arena, const BankSimulation *simulation,
                            const BankModel *model) {
  write_totals(json, simulation);
  json_string(json, "assumes", banks_assumptions(arena, simulation, model));
  JSON_OBJECTS_BY_INDEX (json, "wave", i, simulation->wave_size) {
    json_int(json, "lane", (int64_t)simulation->worst[i].lane);
    json_int(json, "address", (int64_t)simulation->worst[i].address);
  }
  json_begin_array(json, "words_in_bank");
  for (unsigned bank = 0; bank < simulation->banks; bank++)
    json_int(json, NULL, simulation->words_in_bank[bank]);
  json_end_array(json);
}

void json_advice_field(JsonWriter *json, const LayoutAdvice *advice) {
  JSON_OBJECTS_BY_INDEX (json, "proposals", i, advice->count) {
    json_string(json, "layout", advice->items[i].attr);
    json_int(json, "ways", advice->items[i].ways);
    json_int(json, "passes", (int64_t)advice->items[i].passes);
  }
}

void json_shared_moves(JsonWriter *json, const char *key, const BankSimulation *moves) {
  if (!json_begin_object_if(json, key, moves->instructions))
    return;
  json_cstring(json, "instruction", moves->instruction);
  json_int(json, "bits", moves->bits);
  json_int(json, "count", (int64_t)moves->instructions);
  json_int(json, "ways", moves->ways);
  json_int(json, "passes", (int64_t)moves->passes);
  json_int(json, "waves", (int64_t)moves->waves);
  json_end_object(json);
}

void json_conversion_fields(JsonWriter *json, const Conversion *conversion) {
  json_cstring(json, "class", conversion_class_name(conversion->kind));
  json_int(json, "scratch_bytes", (int64_t)conversion->scratch_bytes);
  json_int(json, "rounds", (int64_t)conversion->rounds);
  json_bool(json, "estimated", conversion->estimated);
  json_cstring(json, "reason", conversion_reason(conversion));
  json_shared_moves(json, "stores", &conversion->stores);
  json_shared_moves(json, "loads", &conversion->loads);
}

static void write_banks(JsonWriter *json, Arena *arena, const Answer *answer) {
  const BankAnswer *banks = answer->banks;
  json_figure(json, "bank_conflicts", banks->plain.triton_conflicts);
  json_begin_object(json, "simulation");
  json_simulation_fields(json, arena, &banks->plain, &answer->question->banks);
  json_end_object(json);
  if (json_begin_object_if(json, "matrix_simulation", banks->matrix.kind != MOVE_PLAIN)) {
    write_totals(json, &banks->matrix);
    json_end_object(json);
  }
  json_advice_field(json, &banks->advice);
}

static void write_owners(JsonWriter *json, const Answer *answer) {
  const Layout *layout = &answer->subject->layout;
  json_int(json, "owner_count", (int64_t)answer->owners.total);
  JSON_OBJECTS (json, "owners", const uint64_t, place, &answer->owners.listed) {
    if (layout->storage == IN_REGISTERS)
      json_int(json, "thread", (int64_t)layout_thread(layout, *place));
    for (Input input = 0; input < INPUT_COUNT; input++) {
      uint64_t index = layout_index(layout, *place, input);
      if (layout_has_input(layout, input))
        json_int(json, input_name(input),
                 (int64_t)(input == INPUT_OFFSET ? layout_padded(layout, index) : index));
    }
  }
}

static void write_answer(JsonWriter *json, Arena *arena, const Answer *answer) {
  if (answer->banks)
    write_banks(json, arena, answer);
  if (answer->conversion) {
    json_begin_object(json, "conversion");
    json_conversion_fields(json, answer->conversion);
    json_end_object(json);
  }
  if (answer->owners.total)
    write_owners(json, answer);
  if (answer->held.total) {
    json_int(json, "element_count", (int64_t)answer->held.total);
    json_begin_array(json, "elements");
    VEC_EACH (const uint64_t, element, &answer->held.listed)
      write_element(json, NULL, &answer->subject->layout, *element);
    json_end_array(json);
  }
}

void json_answers(JsonWriter *json, Arena *arena, const Answer *answers, uint32_t count) {
  const Answer *first = NULL;
  JSON_OBJECTS_BY_INDEX (json, "layouts", i, count) {
    const Answer *answer = &answers[i];
    const NamedLayout *subject = answer->subject;
    json_string_or_null(json, "name", subject->name);
    json_string(json, "layout", subject->text);
    json_cstring(json, "family", layout_attr_family(subject->attr));
    json_layout_fields(json, arena, &subject->layout);
    if (count > 1)
      write_answer(json, arena, answer);
    if (!first ||
        (first->subject->layout.storage != IN_REGISTERS && subject->layout.storage == IN_REGISTERS))
      first = answer;
  }
  if (first)
    write_answer(json, arena, first);
}
