#include "analysis/launch/tuned_config.h"

#include "analysis/counts/profile.h"
#include "analysis/launch/specialization.h"
#include "analysis/launch/spread.h"
#include "base/chars.h"

#include <math.h>
#include <stdlib.h>

TunedConfig tuned_config(Arena *arena, const Model *model, uint32_t index, Warnings *warnings) {
  Arena scratch = {0};
  const Kernel *kernel = &model->kernels.items[index];
  KernelView *view = view_open(&scratch, model, kernel, warnings);
  const Profile *profile = profile_of(view);
  TunedConfig config = {index,           .hash = kernel->hash, profile->registers,
                        profile->spills, kernel->shared_bytes, .milliseconds = NAN};
  Specialization specialization = specialization_of(arena, view);
  VEC_EACH (const Trait, trait, &specialization.traits)
    if (trait->constant.ptr)
      VEC_PUSH(arena, &config.settings, (Constant){trait->name, trait->constant});
  arena_free(&scratch);
  return config;
}

const Json *tuning_result(Arena *arena, const TraceRecord *record, Warnings *warnings) {
  static const char *const skipped[] = {"\"stack\"", "\"launch_analysis\"",
                                        "\"autotune_args_summary\"", NULL};
  const Json *event = record_read(arena, record, skipped, warnings).root;
  return json_get(event, "autotune_result") ? json_get(event, "autotune_result") : event;
}

Str tuned_setting(const TunedConfig *config, Str name) {
  VEC_EACH (const Constant, setting, &config->settings)
    if (str_eq(setting->name, name))
      return setting->value;
  return (Str){0};
}

// config ::= name `: ` value (`, ` name `: ` value)*, where a value may hold commas.
Constants parse_config(Arena *arena, Str text) {
  Constants settings = {0};
  for (Str piece; str_next(&text, ',', &piece);) {
    Str rest = str_trim(piece), name = str_take_while(&rest, char_is_word);
    if (name.len && str_eat(&rest, S(": ")))
      VEC_PUSH(arena, &settings, (Constant){name, rest});
    else if (settings.count)
      VEC_LAST(&settings)->value = str_between(VEC_LAST(&settings)->value.ptr, str_end(piece));
  }
  return settings;
}

// Only `irlens run` records a hash. Tuples and floats are not written alike in the two places, so
// they decide nothing.
static bool agrees(const TunedConfig *config, Constants reported, Str hash) {
  if (hash.len)
    return str_eq(config->hash, hash);
  VEC_EACH (const Constant, setting, &reported) {
    Str own = tuned_setting(config, setting->name);
    if (own.ptr && str_is_all(setting->value, char_is_word) && !str_eq(own, setting->value))
      return false;
  }
  return true;
}

// A number, "inf", or a list that begins with the median.
static double number_in(Arena *arena, const Json *value) {
  value = value && value->kind == JSON_ARRAY ? value->first : value;
  if (!value || (value->kind != JSON_NUMBER && value->kind != JSON_STRING))
    return NAN;
  const char *text = arena_str(arena, json_display(arena, value)).ptr;
  char *end;
  double number = strtod(text, &end);
  return end == text ? NAN : number;
}

static void add_timings(Arena *arena, Tuning *tuning, const Json *result) {
  Str best = json_text(arena, json_get(result, "best_config"));
  uint32_t compiled = tuning->configs.count;
  bool *is_taken = ARENA_NEW(arena, bool, compiled);
  JSON_EACH (timing, json_get(result, "configs_timings")) {
    Str text = json_key_text(arena, timing);
    Constants reported = parse_config(arena, text);
    Str hash = json_text(arena, json_member(arena, json_get(result, "configs_hashes"), text));
    uint32_t id = 0;
    while (id < compiled && (is_taken[id] || !agrees(&tuning->configs.items[id], reported, hash)))
      id++;
    if (id < compiled) {
      is_taken[id] = true;
    } else {
      id = tuning->configs.count;
      VEC_PUSH(arena, &tuning->configs, (TunedConfig){NO_INDEX, reported});
    }
    tuning->configs.items[id].milliseconds = number_in(arena, timing);
    if (tuning->winner == NO_INDEX && str_eq(text, best))
      tuning->winner = id;
  }
}

static void find_varying(Arena *arena, Tuning *tuning) {
  Spreads settings = {0};
  for (uint32_t i = 0; i < tuning->configs.count; i++)
    VEC_EACH (const Constant, setting, &tuning->configs.items[i].settings)
      spread_add(arena, spread_named(arena, &settings, setting->name), i, setting->value);
  VEC_EACH (const Spread, setting, &settings.all)
    if (spread_varies(setting))
      VEC_PUSH(arena, &tuning->varying, setting->name);
}

void tuning_finish(Arena *arena, Tuning *tuning) {
  const Json *result = tuning->result;
  const Json *duration = json_get(result, "duration"), *timed = json_get(result, "timed");
  add_timings(arena, tuning, result);
  tuning->key = json_text(arena, json_get(result, "autotune_key"));
  tuning->seconds = number_in(arena, duration ? duration : json_get(result, "benchmark_duration"));
  tuning->from_cache = json_is_true(json_get(result, "cache_hit"));
  tuning->untimed = timed && !json_is_true(timed);
  find_varying(arena, tuning);
}
