#include "fix/fixer.h"

#include "analysis/findings/ranking.h"
#include "capture/hook.h"
#include "fix/search.h"
#include "io/file.h"
#include "io/signals.h"
#include "model/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static int by_weight(const void *a, const void *b) {
  const Complaint *left = a, *right = b;
  double keys[][2] = {{left->is_defect, right->is_defect},
                      {left->severity, right->severity},
                      {fmax(left->saved_us, -1), fmax(right->saved_us, -1)},
                      {right->kernel, left->kernel},
                      {right->kind, left->kind}};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] > keys[i][1] ? -1 : 1;
  return str_compare(left->title, right->title);
}

static Complaints all_complaints(const Workshop *shop) {
  KernelSet set = shop->set;
  Complaints all = {0};
  VEC_EACH (const uint32_t, index, &set.kernels)
    VEC_APPEND(set.arena, &all, &shop->variants.items[*index].standing.complaints);
  RecompilesList functions = recompiles_of(set, NULL);
  VEC_EACH (const Recompiles, function, &functions) {
    if (!recompiles_are_needless(function))
      continue;
    Arena scratch = {0};
    RankedFinding ranked = finding_of_recompiles(set, function);
    KernelView *view =
        view_open(&scratch, set.model, &set.model->kernels.items[ranked.kernel], set.warnings);
    VEC_PUSH(set.arena, &all, complaint_of(set.arena, view, &ranked.finding, ranked.kernel));
    arena_free(&scratch);
  }
  VEC_SORT(&all, by_weight);
  return all;
}

static void add_advice(const Workshop *shop, Advised advised) {
  VEC_EACH (const Advised, listed, &shop->all->advice)
    if (listed->complaint.kernel != advised.complaint.kernel &&
        complaints_are_alike(shop, &listed->complaint, &advised.complaint))
      return;
  if (!advised.complaint.is_restated)
    VEC_PUSH(shop->arena, &shop->all->advice, advised);
}

static Patch patch_of(const Workshop *shop, Trial *trial) {
  VEC_SORT(&trial->complaints, by_weight);
  Variant *variant = &shop->variants.items[trial->complaints.items->kernel];
  const Rebuilt *rebuilt = trial_rebuilt(trial, trial->complaints.items->kernel);
  Safety least = trial->edit.is_guarded ? SAFETY_GUARDED : SAFETY_ALWAYS;
  VEC_APPEND(shop->arena, &trial->complaints, &trial->also_cured);
  return (Patch){trial->complaints,
                 trial->edit.changes,
                 MAX(changes_safety(trial->edit.changes), least),
                 trial->edit.diff,
                 .was_tried = trial->was_compiled,
                 .is_verified = !trial->why_not.len,
                 .why_not = trial->why_not,
                 .before = variant->baseline ? variant->baseline : &variant->standing,
                 .after = rebuilt ? rebuilt->after : (Standings){0},
                 .variants = trial->rebuilt.count};
}

static int by_standing(const void *a, const void *b) {
  const Patch *left = a, *right = b;
  int order = 2 * (right->is_selected - left->is_selected) + right->is_verified - left->is_verified;
  return order ? order : by_weight(left->complaints.items, right->complaints.items);
}

// Unproved patches go in the diff only where none could be tried, so that it is all of one kind.
static void select_patches(Patches *all, bool allows_promises) {
  VEC_EACH (const Patch, patch, &all->patches)
    all->is_proved |= patch->was_tried;
  VEC_EACH (Patch, patch, &all->patches) {
    bool is_held = patch->safety == SAFETY_PROMISE && !allows_promises;
    patch->is_selected = !is_held && (patch->is_verified || !all->is_proved);
    if (is_held && patch->is_verified)
      patch->why_not = S("it needs --allow-promises");
  }
  VEC_SORT(&all->patches, by_standing);
}

typedef VEC(Patch *) Group;

// The selected patches that share a kernel, however indirectly. There is a group for each patch,
// which is empty unless that is its first.
static Group *groups_of(const Workshop *shop) {
  Patch *patches = shop->all->patches.items;
  uint32_t count = shop->all->patches.count, *leaders = no_indices(shop->arena, count);
  for (uint32_t i = 0; i < count; i++)
    leaders[i] = i;
  VEC_EACH (const Variant, variant, &shop->variants)
    for (uint32_t i = 0, first = NO_INDEX; i < count; i++) {
      if (!patches[i].is_selected || !variant_is_reached(variant, patches[i].changes))
        continue;
      first = first == NO_INDEX ? i : first;
      uint32_t low = MIN(leaders[first], leaders[i]), high = MAX(leaders[first], leaders[i]);
      for (uint32_t j = 0; j < count; j++)
        leaders[j] = leaders[j] == high ? low : leaders[j];
    }
  Group *groups = ARENA_NEW(shop->arena, Group, count);
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(shop->arena, &groups[leaders[i]], &patches[i]);
  return groups;
}

// Where those of one function fail together, the one that saves least is left out, and so on.
static void prove_together(Workshop *shop, Patches *all) {
  Arena *arena = shop->arena;
  uint32_t count = all->patches.count;
  Group *groups = groups_of(shop);
  for (bool is_open = true; is_open && !has_halted(shop->halt);) {
    Trial *trials = ARENA_NEW(arena, Trial, count);
    Edits edits = {0};
    Trials made = {0};
    for (uint32_t i = 0; i < count; i++)
      if (groups[i].count > 1) {
        VEC_EACH (Patch *const, patch, &groups[i]) {
          changes_add(arena, &trials[i].edit.changes, (*patch)->changes);
          VEC_APPEND(arena, &trials[i].complaints, &(*patch)->complaints);
        }
        VEC_PUSH(arena, &edits, &trials[i].edit);
      }
    patcher_run(shop, edits);
    for (uint32_t i = 0; i < count && all->is_proved; i++)
      if (groups[i].count > 1 && !trials[i].edit.refusal.len)
        VEC_PUSH(arena, &made, &trials[i]);
    trials_run(shop, made);
    is_open = false;
    for (uint32_t i = 0; i < count; i++) {
      Str why = trials[i].why_not.len ? trials[i].why_not : trials[i].edit.refusal;
      if (why.len) {
        Patch *last = *VEC_LAST(&groups[i]);
        last->is_selected = false;
        last->why_not = arena_printf(arena, "beside the others, %s", why.ptr);
      }
      groups[i].count = why.len ? groups[i].count - 1 : 0;
      is_open |= groups[i].count > 1;
    }
  }
  VEC_SORT(&all->patches, by_standing);
}

static void write_diff(Workshop *shop, Patches *all) {
  Arena *arena = shop->arena;
  Edit whole = {0}, *only = &whole;
  VEC_EACH (const Patch, patch, &all->patches)
    if (patch->is_selected)
      changes_add(arena, &whole.changes, patch->changes);
  patcher_run(shop, (Edits){&only, whole.changes.count > 0});
  shop->halt.error = shop->halt.error.len ? shop->halt.error : whole.refusal;
  all->diff = whole.diff;
  VEC_EACH (EditedFile, edited, &whole.files) {
    edited->file.before = file_read(arena, edited->original.ptr, INT32_MAX);
    edited->file.after = file_read(arena, edited->copy.ptr, INT32_MAX);
    if (!edited->file.before.ptr || !edited->file.after.ptr)
      shop->halt.error =
          arena_printf(arena, "cannot read %s: %s", edited->copy.ptr, strerror(errno));
    VEC_PUSH(arena, &all->files, edited->file);
  }
}

// A wider load may let its loop be pipelined. Such a finding then needs no advice.
static bool take_if_cured(const Workshop *shop, Trials trials, const Complaint *complaint) {
  Standing *baseline = shop->variants.items[complaint->kernel].baseline;
  if (!baseline || !standings_find((Standings){baseline, 1, 1}, complaint))
    return false;
  VEC_EACH (Trial *const, trial, &trials) {
    const Rebuilt *rebuilt = trial_rebuilt(*trial, complaint->kernel);
    if (rebuilt && !(*trial)->why_not.len && !standings_find(rebuilt->after, complaint)) {
      VEC_PUSH(shop->arena, &(*trial)->also_cured, *complaint);
      return true;
    }
  }
  return false;
}

// Its kernel has been edited since the capture, perhaps by the very patch that cures it.
static bool is_outdated(Trials trials, const Complaint *complaint) {
  VEC_EACH (Trial *const, trial, &trials)
    VEC_EACH (const Complaint, other, &(*trial)->complaints)
      if ((*trial)->edit.is_outdated && other->kernel == complaint->kernel)
        return true;
  return false;
}

static void work(Workshop *shop, Complaints curable, Complaints others, bool allows_promises) {
  Patches *all = shop->all;
  patcher_choose_root(shop, curable);
  Trials trials = search_patches(shop, curable);
  VEC_EACH (const Complaint, complaint, &others)
    if (!take_if_cured(shop, trials, complaint) && !is_outdated(trials, complaint))
      add_advice(shop, (Advised){*complaint});
  VEC_EACH (Trial *const, trial, &trials)
    if ((*trial)->edit.diff.len)
      VEC_PUSH(shop->arena, &all->patches, patch_of(shop, *trial));
    else if (!(*trial)->edit.is_outdated)
      VEC_EACH (const Complaint, complaint, &(*trial)->complaints)
        add_advice(shop, (Advised){*complaint, (*trial)->why_not});
  VEC_SORT(&all->advice, by_weight); // each begins with its complaint
  select_patches(all, allows_promises);
  prove_together(shop, all);
  write_diff(shop, all);
}

// A kernel is compiled under the settings that it had, and no others.
static bool open_workshop(Workshop *shop) {
  Arena *arena = shop->arena;
  for (size_t i = 0; setting_at(i); i++)
    unsetenv(setting_at(i));
  Str above = str_of(getenv("TMPDIR"));
  Str pattern = path_join(arena, above.len ? above : S("/tmp"), S("irlens-fix-XXXXXX"));
  if (mkdtemp((char *)pattern.ptr)) {
    Str folder = path_resolved_folder(arena, pattern.ptr);
    shop->folder = arena_str(arena, str_head(folder, folder.len - 1));
  }
  if (!shop->folder.len || !hook_unpack(arena, shop->folder))
    shop->halt.error = arena_printf(arena, "cannot write %s: %s", pattern.ptr, strerror(errno));
  return !shop->halt.error.len;
}

Halt fix_kernels(KernelSet set, const char *python, bool allows_promises, Patches *patches) {
  Workshop shop = {set.arena, set, variants_read(set), python, patches};
  Complaints all = all_complaints(&shop), curable = {0}, others = {0};
  VEC_EACH (const Complaint, complaint, &all)
    VEC_PUSH(set.arena, complaint->remedies.count ? &curable : &others, *complaint);
  if (!curable.count) {
    VEC_EACH (const Complaint, complaint, &others)
      add_advice(&shop, (Advised){*complaint});
    return shop.halt;
  }
  // A signal waits until the folder is gone.
  sigset_t before;
  signals_hold(&before);
  if (open_workshop(&shop))
    work(&shop, curable, others, allows_promises);
  if (shop.folder.len)
    file_remove_tree(shop.folder.ptr);
  signals_release(&before);
  return shop.halt;
}
