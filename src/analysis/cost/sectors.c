#include "analysis/cost/sectors.h"

#include "base/keys.h"

enum { MAX_REMEMBERED = 1024 };

static Placement placement_keyed(Placement placement) {
  placement.key = key_mix(placement.vector_bytes, placement.lanes.count);
  MATRIX_EACH (basis, &placement.lanes)
    placement.key = key_mix(placement.key, *basis);
  MATRIX_EACH (basis, &placement.requests)
    placement.key = key_mix(placement.key, *basis);
  return placement;
}

Placement placement_of(const Layout *layout, uint64_t elements, unsigned element_bytes,
                       bool writes) {
  Matrix registers = layout_bases(layout, INPUT_REGISTER), lanes = layout_bases(layout, INPUT_LANE);
  unsigned vector_bits = MIN(log2_of(elements), registers.count);
  registers = matrix_slice(&registers, vector_bits, registers.count);
  matrix_truncate(&lanes, log2_of(MAX_LANES));
  Placement placement = {matrix_nonzero(&registers), matrix_nonzero(&lanes),
                         element_bytes << vector_bits};
  const Input outer[] = {INPUT_WARP, INPUT_BLOCK};
  for (size_t i = 0; i < COUNT_OF(outer); i++) {
    Matrix bases = layout_bases(layout, outer[i]);
    MATRIX_EACH (basis, &bases)
      if ((*basis || !writes) && placement.requests.count < TILE_MAX_BITS)
        matrix_push(&placement.requests, *basis);
  }
  return placement_keyed(placement);
}

Placement placement_singly(uint64_t elements, unsigned element_bytes) {
  Placement placement = {.vector_bytes = element_bytes};
  for (uint64_t bit = 1; bit < elements; bit *= 2)
    matrix_push(bit < MAX_LANES ? &placement.lanes : &placement.requests, bit);
  return placement_keyed(placement);
}

// Reads a tile with three look-ups, one for each third of the index.
enum { PART_BITS = 7, PARTS = 3 };

typedef struct {
  const Tile *tile;
  uint64_t parts[PARTS][1 << PART_BITS];
} Reader;

static void reader_open(Reader *reader, const Tile *tile) {
  reader->tile = tile;
  unsigned rank = 0;
  for (unsigned part = 0; part < PARTS; part++) {
    uint64_t *sums = reader->parts[part];
    uint32_t bits = tile->varies >> (part * PART_BITS) & (uint32_t)bits_below(PART_BITS);
    sums[0] = part || tile->table ? 0 : (uint64_t)tile->start;
    for (uint32_t bit = 1; bit <= bits; bit *= 2) {
      uint64_t step = !(bits & bit) ? 0
                      : tile->table ? bit_at(rank++)
                                    : (uint64_t)tile->steps[rank++];
      for (uint32_t i = 0; i < bit; i++)
        sums[bit + i] = sums[i] + step;
    }
  }
}

// The element, or its place in the table if there is one.
static inline uint64_t look_up(const Reader *reader, uint64_t index) {
  index &= reader->tile->varies;
  uint64_t at = 0;
  for (unsigned part = 0; part < PARTS; part++)
    at += reader->parts[part][index >> (part * PART_BITS) & bits_below(PART_BITS)];
  return at;
}

static inline int64_t address_at(const Reader *reader, uint64_t index) {
  uint64_t at = look_up(reader, index);
  return plausible_address(reader->tile->table ? reader->tile->table[at] : (int64_t)at);
}

typedef struct {
  int64_t line;
  uint8_t sectors; // as bits; 0 in an empty slot
} Line;

// What one request asks. Another with the same lanes, a whole number of lines away, asks the same.
typedef struct {
  uint64_t on; // its lanes, as bits
  int64_t origin;
  Touch touch;
  uint32_t first_line, line_count; // among those that are listed
} Request;

struct Toucher {
  Arena *arena;
  KeyTable asked;
  VEC(Touch) answers; // with bounds that count from the first address
  uint64_t spent;
  // Of the question at hand:
  Reader addresses, mask;
  unsigned lane_count;
  uint64_t lanes[MAX_LANES];       // the element of each, in the first request
  uint64_t mask_places[MAX_LANES]; // the same, in the mask's table
  VEC(Request) requests;
  uint32_t by_offset[LINE_BYTES]; // the last of those that starts there in its line, plus one
  VEC(Line) listed, slots;        // each request's lines in turn, and a hash table of them
};

Toucher *toucher_new(Arena *arena) {
  Toucher *toucher = ARENA_NEW(arena, Toucher, 1);
  toucher->arena = arena;
  toucher->asked = key_table(arena, MAX_REMEMBERED);
  return toucher;
}

void toucher_forget(Toucher *toucher) {
  if (toucher->asked.count)
    memset(toucher->asked.slots, 0, (toucher->asked.mask + 1) * sizeof *toucher->asked.slots);
  toucher->asked.count = toucher->answers.count = 0;
}

uint64_t toucher_spent(const Toucher *toucher) {
  return toucher->spent;
}

static Touch shifted(Touch touch, int64_t by) {
  touch.low += by;
  touch.high += by;
  return touch;
}

static uint64_t lanes_on(const Toucher *t, uint64_t first, bool must_be_on) {
  const Tile *mask = t->mask.tile;
  if (!mask->varies) // touch_of has dealt with one that is off
    return bits_below(t->lane_count);
  uint64_t on = 0, place = look_up(&t->mask, first);
  if (mask->table && !mask->gaps) { // the usual case, in a loop without branches
    for (unsigned lane = t->lane_count; lane-- > 0;)
      on = 2 * on + (mask->table[place ^ t->mask_places[lane]] != 0);
    return on;
  }
  for (unsigned lane = t->lane_count; lane-- > 0;) {
    uint64_t at = place ^ t->mask_places[lane];
    on = 2 * on + (!mask->table     ? look_up(&t->mask, first ^ t->lanes[lane]) != 0
                   : mask->gaps[at] ? !must_be_on
                                    : mask->table[at] != 0);
  }
  return on;
}

// In rising order, which they nearly always have already.
static unsigned list_addresses(const Toucher *t, uint64_t first, uint64_t on, int64_t *addresses) {
  unsigned count = 0;
  for (; on; on &= on - 1) {
    int64_t address = address_at(&t->addresses, first ^ t->lanes[__builtin_ctzll(on)]);
    unsigned at = count++;
    for (; at && addresses[at - 1] > address; at--)
      addresses[at] = addresses[at - 1];
    addresses[at] = address;
  }
  return count;
}

static Request make_request(Toucher *t, uint64_t first, uint64_t on, int64_t size) {
  int64_t addresses[MAX_LANES], end = INT64_MIN, sector = INT64_MIN, bytes = 0;
  unsigned count = list_addresses(t, first, on, addresses);
  unsigned sectors = 0, turns = 0, equal = 0, most_equal = 0;
  uint32_t first_line = t->listed.count;
  for (unsigned i = 0; i < count; i++) {
    equal = i && addresses[i] == addresses[i - 1] ? equal + 1 : 1;
    bytes += addresses[i] + size - MAX(addresses[i], end);
    end = addresses[i] + size;
    for (int64_t next = MAX(addresses[i] >> 5, sector + 1); next <= (end - 1) >> 5; next++) {
      if (next >> 2 != sector >> 2)
        VEC_PUSH(t->arena, &t->listed, (Line){next >> 2});
      sector = next;
      VEC_LAST(&t->listed)->sectors |= (uint8_t)(1U << (sector & 3));
      sectors++;
      most_equal = 0;
    }
    turns += equal > most_equal;
    most_equal = MAX(most_equal, equal);
  }
  uint32_t lines = t->listed.count - first_line;
  int64_t ideal = (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
  return (Request){
      on,
      address_at(&t->addresses, first),
      {1, (double)bytes, sectors, (double)ideal, lines, turns, .low = addresses[0], end},
      first_line,
      lines};
}

// `may_repeat` says that the lanes lie the same distances apart in every request.
static Touch add_request(Toucher *t, uint64_t first, uint64_t on, int64_t size, bool may_repeat) {
  if (!may_repeat)
    return make_request(t, first, on, size).touch;
  int64_t origin = address_at(&t->addresses, first);
  uint32_t *known = &t->by_offset[origin & (LINE_BYTES - 1)];
  if (!*known) {
    VEC_PUSH(t->arena, &t->requests, (Request){0});
    *known = t->requests.count;
  }
  Request *like = &t->requests.items[*known - 1];
  if (like->on != on) {
    *like = make_request(t, first, on, size);
    return like->touch;
  }
  for (uint32_t i = 0; i < like->line_count; i++) {
    Line line = t->listed.items[like->first_line + i];
    line.line += (origin - like->origin) / LINE_BYTES;
    VEC_PUSH(t->arena, &t->listed, line);
  }
  return shifted(like->touch, origin - like->origin);
}

static void count_distinct(Toucher *t, Touch *touch) {
  uint32_t size = (uint32_t)bit_at(bit_width(t->listed.count + t->listed.count / 2));
  if (size > t->slots.capacity)
    VEC_RESERVE(t->arena, &t->slots, size);
  Line *slots = memset(t->slots.items, 0, size * sizeof *slots);
  uint64_t sectors = 0, pairs = 0, lines = 0;
  VEC_EACH (const Line, line, &t->listed) {
    size_t at = key_mix((uint64_t)line->line, 0) & (size - 1);
    while (slots[at].sectors && slots[at].line != line->line)
      at = (at + 1) & (size - 1);
    unsigned before = slots[at].sectors, after = before | line->sectors, added = after ^ before;
    slots[at] = (Line){line->line, (uint8_t)after};
    sectors += (added & 1) + (added >> 1 & 1) + (added >> 2 & 1) + (added >> 3);
    pairs += (unsigned)(((after & 3) && !(before & 3)) + ((after & 12) && !(before & 12)));
    lines += !before;
  }
  touch->touched[0] = (double)(sectors * SECTOR_BYTES);
  touch->touched[1] = (double)(pairs * 2 * SECTOR_BYTES);
  touch->touched[2] = (double)(lines * LINE_BYTES);
}

static Touch count_touch(Toucher *t, const Placement *placement, bool must_be_on) {
  uint64_t requests = bit_at(placement->requests.count), first = 0;
  t->lane_count = 1U << placement->lanes.count;
  for (unsigned lane = 1; lane < t->lane_count; lane++) {
    t->lanes[lane] = t->lanes[lane & (lane - 1)] ^ placement->lanes.columns[__builtin_ctz(lane)];
    t->mask_places[lane] = look_up(&t->mask, t->lanes[lane]);
  }
  t->spent += requests * t->lane_count;
  t->requests.count = t->listed.count = 0;
  memset(t->by_offset, 0, sizeof t->by_offset);
  // With no bit in common, the steps of a request and of a lane add up.
  bool may_repeat = !t->addresses.tile->table &&
                    !(matrix_support(&placement->requests) & matrix_support(&placement->lanes));
  Touch touch = {0};
  for (uint64_t request = 0; request < requests; request++) {
    first ^= request ? placement->requests.columns[__builtin_ctzll(request)] : 0;
    uint64_t on = lanes_on(t, first, must_be_on);
    if (on) {
      Touch each = add_request(t, first, on, placement->vector_bytes, may_repeat);
      touch_add(&touch, &each, 1);
    }
  }
  count_distinct(t, &touch);
  return touch;
}

// A table is known by its place in memory.
static uint64_t tile_key(uint64_t key, const Tile *tile, int64_t start) {
  key = key_mix(key_mix(key, 2 * (uint64_t)tile->varies + tile->known),
                tile->table ? (uintptr_t)tile->table : (uint64_t)start);
  for (int i = 0; !tile->table && i < __builtin_popcount(tile->varies); i++)
    key = key_mix(key, (uint64_t)tile->steps[i]);
  return key;
}

Touch touch_of(Toucher *t, const Placement *placement, const Tile *addresses, const Tile *mask,
               bool must_be_on) {
  if (mask->known ? tile_uniform(mask).known && !mask->start : must_be_on)
    return (Touch){0};
  int64_t start = addresses->table ? 0 : plausible_address(addresses->start);
  uint64_t key = key_mix(placement->key, must_be_on && mask->gaps);
  key = tile_key(tile_key(key, addresses, start & (LINE_BYTES - 1)), mask, mask->start);
  uint32_t known = key_find(&t->asked, key);
  if (known != NO_INDEX)
    return shifted(t->answers.items[known], start);
  reader_open(&t->addresses, addresses);
  reader_open(&t->mask, mask);
  Touch touch = count_touch(t, placement, must_be_on);
  if (t->asked.count < MAX_REMEMBERED) {
    key_add(&t->asked, key);
    VEC_PUSH(t->arena, &t->answers, shifted(touch, -start));
  }
  return touch;
}

void touch_add(Touch *sum, const Touch *touch, double times) {
  if (touch->low < touch->high) {
    bool is_first = sum->low >= sum->high;
    sum->low = is_first ? touch->low : MIN(sum->low, touch->low);
    sum->high = is_first ? touch->high : MAX(sum->high, touch->high);
  }
  sum->requests += times * touch->requests;
  sum->bytes += times * touch->bytes;
  sum->sectors += times * touch->sectors;
  sum->ideal_sectors += times * touch->ideal_sectors;
  sum->lines += times * touch->lines;
  sum->turns += times * touch->turns;
  for (size_t i = 0; i < COUNT_OF(sum->touched); i++)
    sum->touched[i] += times * touch->touched[i];
}

Touch touch_of_rows(int64_t start, int64_t rows, int64_t pitch, int64_t bytes) {
  if (rows <= 0 || bytes <= 0)
    return (Touch){0};
  start = plausible_address(start);
  pitch = MIN(MAX(pitch, 0), INT64_C(1) << 40);
  if (pitch == bytes) {
    bytes *= rows;
    rows = 1;
  }
  int64_t ideal = (rows * bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
  Touch touch = {1, (double)(rows * bytes), .ideal_sectors = (double)ideal, .low = start,
                 start + (rows - 1) * pitch + bytes};
  for (int64_t row = 0, at = start; row < rows; row++, at += pitch)
    for (unsigned i = 0; i < COUNT_OF(touch.touched); i++)
      touch.touched[i] +=
          (double)((((at + bytes - 1) >> (5 + i)) - (at >> (5 + i)) + 1) << (5 + i));
  touch.sectors = touch.turns = touch.touched[0] / SECTOR_BYTES;
  touch.lines = touch.touched[2] / LINE_BYTES;
  return touch;
}
