#include "diff/builder.h"

#include "base/keys.h"

// Spans per line in printed IR: a result, two operands and a location.
enum { TYPICAL_SPANS = 4 };

void builder_init(Builder *builder, Arena *arena, DiffSyntax syntax, Str text, size_t lines) {
  DiffText *built = ARENA_NEW(arena, DiffText, 1);
  *built = (DiffText){.syntax = syntax, .text = text};
  *builder = (Builder){.arena = arena, .text = built, .aliases = {.arena = &builder->scratch}};
  VEC_RESERVE(arena, &built->lines, lines);
  VEC_RESERVE(arena, &built->names, lines);
  VEC_RESERVE(arena, &built->spans, 2 * TYPICAL_SPANS * lines);
}

Str builder_begin_line(Builder *builder, Str line, uint32_t number) {
  const DiffText *text = builder->text;
  builder->line = (DiffLine){.text = line,
                             .spans = {text->spans.count, 0},
                             .number = number,
                             .owner = text->lines.count,
                             .op = NO_INDEX};
  Str trimmed = str_trim(line);
  builder->copied = trimmed.ptr;
  builder->definitions = 0;
  builder->shape.len = 0;
  builder->after_name = false;
  return trimmed;
}

static inline void copy_up_to(Builder *builder, const char *end) {
  Str literal = str_between(builder->copied, MAX(builder->copied, end));
  while (builder->after_name && literal.len && literal.ptr[0] == ' ')
    literal = str_drop(literal, 1);
  buf_add(&builder->shape, literal);
  builder->after_name &= !literal.len;
}

void builder_respell(Builder *builder, Str part, Str meaning) {
  copy_up_to(builder, part.ptr);
  builder->copied = str_end(part);
  if (builder->after_name)
    meaning = str_trim_left(meaning);
  buf_add(&builder->shape, meaning);
  builder->after_name &= !meaning.len;
}

// Takes the literal text before `token`, and passes over the token.
static inline void add_span(Builder *builder, Str token, uint32_t id, DiffSpanKind kind) {
  copy_up_to(builder, token.ptr);
  builder->copied = str_end(token);
  uint32_t offset = (uint32_t)(token.ptr - builder->line.text.ptr);
  VEC_PUSH(builder->arena, &builder->text->spans,
           (DiffSpan){offset, (uint32_t)token.len, id, kind});
  builder->line.spans.count++;
}

void builder_name(Builder *builder, Str token, uint32_t *id, DiffSpanKind kind) {
  DiffText *text = builder->text;
  if (*id == NO_INDEX) {
    *id = text->names.count;
    VEC_PUSH(builder->arena, &text->names, (DiffName){NO_INDEX, 0});
  }
  DiffName *name = &text->names.items[*id];
  if (kind == SPAN_DEFINITION && name->line == NO_INDEX)
    *name = (DiffName){text->lines.count, builder->definitions++};
  else
    kind = SPAN_USE;
  add_span(builder, token, *id, kind);
  while (str_ends(buf_str(&builder->shape), S(" ")))
    builder->shape.len--;
  buf_add_char(&builder->shape, '\n'); // which no shape holds otherwise
  builder->after_name = true;
}

bool builder_alias(Builder *builder, Str token) {
  Alias *alias = aliases_expand(&builder->aliases, token);
  if (!alias)
    return false;
  if (alias->is_location) {
    builder_hide(builder, token);
    return true;
  }
  if (!alias->shown) {
    VEC_PUSH(&builder->scratch, &builder->shown_aliases,
             (uint32_t)(alias - builder->aliases.all.items));
    alias->shown = builder->shown_aliases.count;
  }
  add_span(builder, token, alias->shown - 1, SPAN_ALIAS);
  buf_add(&builder->shape, alias->expansion);
  builder->after_name = false;
  return true;
}

void builder_hide(Builder *builder, Str part) {
  while (part.ptr > builder->copied && char_is_space(part.ptr[-1]))
    part = (Str){part.ptr - 1, part.len + 1};
  add_span(builder, part, 0, SPAN_HIDDEN);
}

void builder_end_line(Builder *builder) {
  DiffText *text = builder->text;
  DiffLine *line = &builder->line;
  Str trimmed = str_trim_right(line->text);
  line->opens_region = str_ends(trimmed, S("{"));
  copy_up_to(builder, str_end(trimmed));
  if (!builder->shape.len) {
    text->spans.count = line->spans.first;
    return;
  }
  line->shape = str_hash(buf_str(&builder->shape));
  line->family = key_mix(line->family, str_hash(line->op_name));
  text->op_count += line->op_name.len > 0;
  VEC_PUSH(builder->arena, &text->lines, *line);
}

// A line that opens a region or a block passes on only its family, so that a new attribute on a
// function does not change the flow of everything in it.
static uint64_t flow_of_name(const DiffText *text, DiffName name) {
  const DiffLine *line = &text->lines.items[name.line];
  bool opens = !line->op_name.len || line->opens_region;
  return key_mix(opens ? line->family : line->flow, name.index);
}

static void hash_code(Builder *builder) {
  DiffText *text = builder->text;
  uint64_t *flows = ARENA_NEW(&builder->scratch, uint64_t, text->names.count); // 0 until defined
  for (uint32_t i = 0; i < text->code_count; i++) {
    DiffLine *line = &text->lines.items[i];
    line->flow = key_mix(line->shape, line->owner == i ? 0 : text->lines.items[line->owner].flow);
    text->meaning = key_mix(text->meaning, line->shape);
    text->places = key_mix(text->places, line->place);
    NameCursor names = diff_names(text, i);
    for (const DiffSpan *span; (span = diff_next_name(&names, SPAN_DEFINITION | SPAN_USE));) {
      text->meaning = key_mix(text->meaning, span->id); // ids follow the order of first mention
      line->flow = key_mix(line->flow, flows[span->id]);
    }
    names = diff_names(text, i);
    for (const DiffSpan *span; (span = diff_next_name(&names, SPAN_DEFINITION));)
      flows[span->id] = flow_of_name(text, text->names.items[span->id]);
  }
}

// A definition may mention further aliases, which join the list as it is walked.
static void add_definitions(Builder *builder) {
  for (uint32_t i = 0; i < builder->shown_aliases.count; i++) {
    const Alias *alias = &builder->aliases.all.items[builder->shown_aliases.items[i]];
    builder_begin_line(builder, alias->text, alias->number);
    for (Str rest = alias->value, name; alias_next_mention(&rest, &name);)
      builder_alias(builder, name);
    builder->line.shape = alias->hash;
    builder->line.family = str_hash(alias->name);
    VEC_PUSH(builder->arena, &builder->text->lines, builder->line);
  }
}

DiffText *builder_finish(Builder *builder) {
  builder->text->code_count = builder->text->lines.count;
  hash_code(builder);
  add_definitions(builder);
  buf_free(&builder->shape);
  arena_free(&builder->scratch);
  return builder->text;
}
