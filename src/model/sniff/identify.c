#include "model/sniff/identify.h"

#include "io/baseline_mark.h"
#include "io/file.h"
#include "io/json.h"
#include "io/text.h"
#include "model/profile/read.h"
#include "model/sniff/signs.h"

// What is held in memory while looking past a program's other output.
enum { FOUND_HEAD = 1 << 20 };

static bool may_quote_ir(Str path, Str head) {
  static const Str extensions[] = {
      S_INIT("py"),       S_INIT("pyi"), S_INIT("pyc"),  S_INIT("md"),    S_INIT("mdx"),
      S_INIT("markdown"), S_INIT("rst"), S_INIT("tex"),  S_INIT("html"),  S_INIT("c"),
      S_INIT("cc"),       S_INIT("cpp"), S_INIT("cu"),   S_INIT("cuh"),   S_INIT("h"),
      S_INIT("hpp"),      S_INIT("inc"), S_INIT("td"),   S_INIT("rs"),    S_INIT("ts"),
      S_INIT("tsx"),      S_INIT("js"),  S_INIT("sh"),   S_INIT("patch"), S_INIT("diff"),
      S_INIT("yaml"),     S_INIT("yml"), S_INIT("toml"), S_INIT("so"),    S_INIT("o"),
      S_INIT("a")};
  return str_starts(head, S("#!/")) ||
         str_is_any(path_extension(path), extensions, COUNT_OF(extensions));
}

// `k.ttgir.br` or `k.ptx.1`, but not an editor's `.k.ttgir.swp`.
static bool has_stage_inside_name(Str path) {
  Str stem = path_stem(path);
  Stage stage = stage_named(path_extension(stem));
  return stage >= STAGE_TTIR && stage < STAGE_COUNT && !str_starts(stem, S(".")) &&
         !may_quote_ir(path, (Str){0});
}

bool identify_is_named_like_input(Str path) {
  Str extension = path_extension(path);
  if (str_starts(path_base(path), S("._"))) // where macOS keeps another file's attributes
    return false;
  return stage_named(extension) != STAGE_COUNT || str_eq(extension, S("ndjson")) ||
         str_eq(extension, S("clp")) || has_stage_inside_name(path);
}

bool identify_is_other_records(Arena *scratch, Stream *stream, Content content) {
  static const Str signs[] = {S_INIT("\"compilation"), S_INIT("\"autotune"), S_INIT("\"launch\"")};
  Str name = path_base(str_of(stream->name));
  if ((content.kind && content.kind != CONTENT_TRACE) || str_contains(name, S("triton_trace")))
    return false;
  Str head = stream_peek(stream, FOUND_HEAD);
  return (!content.kind || head.len < FOUND_HEAD) && str_starts(head, S("{")) &&
         !str_contains_any(head, signs, COUNT_OF(signs)) &&
         json_parse(scratch, str_trim(str_before(head, '\n'))).root;
}

// What `--json` prints may quote IR, and names hashes and targets.
static bool is_own_json(Str head) {
  head = str_trim_left(head);
  return str_eat(&head, S("{")) && str_starts(str_trim_left(head), S("\"schema\":"));
}

// Other JSON may turn out to be a record whose event_type comes last, after the stages' text.
static bool wants_more(Content content, Str head) {
  if (content.kind == CONTENT_STAGE)
    return !content.name.len;
  if (content.kind == CONTENT_LITERALS)
    return str_contains(head, S("\"file_content\":"));
  return !content.kind || content.kind == CONTENT_METADATA;
}

// A program's output may precede a profiler's table, and look a little like a debug log.
static Content profile_or(Arena *scratch, Str head, Content content) {
  bool is_unclaimed = !content.kind || (content.kind == CONTENT_LOG && !sign_of_dump(head));
  return is_unclaimed && profile_is_table(scratch, head)
             ? (Content){.kind = CONTENT_PROFILE, .after_other_text = true}
             : content;
}

Content identify(Arena *scratch, Stream *stream, Patience patience) {
  bool named = patience == PATIENCE_NAMED;
  Content content = {0};
  for (size_t size = IDENTIFY_HEAD;; size *= 8) {
    Str head = stream_peek(stream, size);
    bool is_last = head.len < size || size >= (patience == PATIENCE_FOUND ? FOUND_HEAD : LONG_HEAD);
    arena_reset(scratch);
    if (baseline_begins(head))
      return (Content){.kind = named ? CONTENT_BASELINE : CONTENT_OTHER};
    if (profile_is_json(head))
      return (Content){.kind = CONTENT_PROFILE};
    bool is_worth_a_look =
        named || size == IDENTIFY_HEAD || content.kind == CONTENT_STAGE || signs_may_be_in(head);
    content = profile_or(scratch, head, is_worth_a_look ? sniff(scratch, head) : (Content){0});
    bool is_quoted = content.after_other_text || content.is_pasted;
    if (!named && (is_own_json(head) || (is_quoted && may_quote_ir(str_of(stream->name), head))))
      return (Content){.kind = CONTENT_OTHER};
    if (!content.kind && is_last && !str_trim(head).len)
      content.advice = "is empty";
    if (!wants_more(content, head) || is_last)
      return content;
  }
}

Content identify_further(Arena *scratch, Stream *stream, Content unknown) {
  // A window stays in the CPU's cache. What a stage says of itself lies near its first mark.
  enum { WINDOW = 256 << 10, CONTEXT = 16 << 10 };
  if (stream_peek(stream, FOUND_HEAD).len < FOUND_HEAD)
    return unknown;
  for (;; stream_skip(stream, WINDOW - CONTEXT)) {
    Str window = str_head(stream_peek(stream, WINDOW), WINDOW);
    if (signs_may_be_in(window)) {
      arena_reset(scratch);
      Content content = sniff(scratch, str_head(stream_peek(stream, 2 * WINDOW), 2 * WINDOW));
      content.after_other_text = content.is_partial = true;
      if (content_is_input(content))
        return content;
    } else if (text_is_binary(window)) {
      return unknown; // such as the tensors that follow a header in JSON
    }
    if (window.len < WINDOW)
      return unknown;
  }
}
