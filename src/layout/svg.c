#include "layout/svg.h"

#include "layout/describe.h"

#include <inttypes.h>
#include <math.h>

// In pixels.
enum { MARGIN = 16, AXIS_ROOM = 36, TEXT_LINE = 16, MIN_PANEL = 560, SLICE_GAP = 8 };
enum { MAX_ROW_OF_PANELS = 1400 };
enum { LABELLED_WIDTH = 48, LABELLED_HEIGHT = 18, PLAIN_GRID = 1024, MAX_PLAIN_CELL = 16 };
// Larger grids are drawn as runs of one colour, without labels.
enum { MAX_LABELLED_BITS = 12, MAX_LABELLED_COLUMNS = 64 };
enum { CAPTION_COLUMNS = 88, CAPTION_LINES = 3, MAX_LEGEND = 64, LEGEND_COLUMNS = 16, SWATCH = 32 };

const char *paint_name(Input paint) {
  return paint == INPUT_OFFSET ? "bank" : input_name(paint);
}

typedef struct {
  Buf *out;
  Arena arena;
  const SvgPanel *panel;
  Matrix inverse;
  uint64_t rows, columns, slice_rows;
  unsigned cell_width, cell_height;
  bool labelled;
} Grid;

static Input paint_of(const SvgPanel *panel) {
  if (panel->layout->storage == IN_SHARED_MEMORY)
    return INPUT_OFFSET;
  return layout_has_input(panel->layout, panel->paint) ? panel->paint : INPUT_WARP;
}

static uint64_t address_of(const SvgPanel *panel, uint64_t place) {
  uint64_t offset = layout_index(panel->layout, place, INPUT_OFFSET);
  return layout_padded(panel->layout, offset) * (panel->element_bits / 8);
}

static uint64_t color_of(const SvgPanel *panel, uint64_t place) {
  if (panel->layout->storage == IN_REGISTERS)
    return layout_index(panel->layout, place, paint_of(panel));
  if (panel->layout->storage == IN_TENSOR_MEMORY)
    return layout_index(panel->layout, place, INPUT_ROW) / 32;
  return address_of(panel, place) / BANK_BYTES % panel->banks;
}

static uint64_t color_count(const SvgPanel *panel) {
  if (panel->layout->storage == IN_REGISTERS)
    return layout_size(panel->layout, paint_of(panel));
  return panel->layout->storage == IN_SHARED_MEMORY ? panel->banks : 4;
}

// Hues a golden angle apart keep neighbours distinct, and all are light enough for black text.
static void add_fill(Buf *out, uint64_t color) {
  double hue = fmod(210 + 137.508 * (double)(color % 4096), 360) / 30;
  double lightness = color % 2 ? 0.8 : 0.7, spread = 0.65 * (1 - lightness);
  buf_add(out, S(" fill=\"#"));
  for (int channel = 0; channel < 3; channel++) {
    double at = fmod(hue + 12 - 4 * channel, 12);
    double level = lightness - spread * fmax(-1, fmin(fmin(at - 3, 9 - at), 1));
    buf_printf(out, "%02x", (unsigned)lround(255 * level));
  }
  buf_add_char(out, '"');
}

static void add_escaped(Buf *out, Str text) {
  for (size_t i = 0; i < text.len; i++) {
    char c = text.ptr[i];
    if (c == '<' || c == '>' || c == '&')
      buf_add(out, c == '<' ? S("&lt;") : c == '>' ? S("&gt;") : S("&amp;"));
    else
      buf_add_char(out, (char)(c >= ' ' && c <= '~' ? c : '?'));
  }
}

static void add_text(Buf *out, const char *style, uint64_t x, uint64_t y, Str text) {
  buf_printf(out, "<text class=\"%s\" x=\"%" PRIu64 "\" y=\"%" PRIu64 "\">", style, x, y);
  add_escaped(out, text);
  buf_add(out, S("</text>\n"));
}

static uint64_t top_of(const Grid *grid, uint64_t row) {
  return row * grid->cell_height + row / grid->slice_rows * SLICE_GAP;
}

// Leaves the tag open.
static void open_rect(const Grid *grid, uint64_t element, uint64_t length) {
  buf_printf(grid->out,
             "<rect x=\"%" PRIu64 "\" y=\"%" PRIu64 "\" width=\"%" PRIu64 "\" height=\"%u\"",
             element % grid->columns * grid->cell_width, top_of(grid, element / grid->columns),
             length * grid->cell_width, grid->cell_height);
}

static Str label_of(Grid *grid, uint64_t place) {
  const Layout *layout = grid->panel->layout;
  if (layout->storage == IN_SHARED_MEMORY)
    return arena_printf(&grid->arena, "%" PRIu64, color_of(grid->panel, place));
  if (layout->storage == IN_TENSOR_MEMORY)
    return arena_printf(&grid->arena, "R%" PRIu64 ":%" PRIu64,
                        layout_index(layout, place, INPUT_ROW),
                        layout_index(layout, place, INPUT_COL));
  return arena_printf(&grid->arena, "T%" PRIu64 ":%" PRIu64, layout_thread(layout, place),
                      layout_index(layout, place, INPUT_REGISTER));
}

static void add_labelled_cell(Grid *grid, uint64_t element) {
  const Layout *layout = grid->panel->layout;
  uint64_t place = matrix_apply(&grid->inverse, element);
  open_rect(grid, element, 1);
  add_fill(grid->out, color_of(grid->panel, place));
  buf_printf(grid->out, " class=\"cell\"><title>%s: %s</title></rect>",
             layout_element_text(&grid->arena, layout, element).ptr,
             layout_place_text(&grid->arena, layout, place).ptr);
  add_text(grid->out, "label", element % grid->columns * grid->cell_width + grid->cell_width / 2,
           top_of(grid, element / grid->columns) + grid->cell_height - 5, label_of(grid, place));
}

static void add_cells(Grid *grid) {
  for (uint64_t element = 0, length = 1; element < grid->rows * grid->columns; element += length) {
    if (grid->labelled) {
      add_labelled_cell(grid, element);
      continue;
    }
    uint64_t color = color_of(grid->panel, matrix_apply(&grid->inverse, element));
    for (length = 1;
         (element + length) % grid->columns &&
         color_of(grid->panel, matrix_apply(&grid->inverse, element + length)) == color;)
      length++;
    open_rect(grid, element, length);
    add_fill(grid->out, color);
    buf_add(grid->out, S("/>\n"));
  }
}

static void outline_wave(Grid *grid) {
  const SvgPanel *panel = grid->panel;
  for (uint64_t element = 0; element < grid->rows * grid->columns; element++) {
    uint64_t place = matrix_apply(&grid->inverse, element), address = address_of(panel, place);
    if (layout_index(panel->layout, place, INPUT_BLOCK) ||
        !banks_wave_touches(panel->wave, address))
      continue;
    open_rect(grid, element, 1);
    bool conflicts = panel->wave->words_in_bank[color_of(panel, place)] > 1;
    buf_printf(grid->out, " class=\"%s\"/>\n", conflicts ? "conflict" : "wave");
  }
}

static void add_axes(Grid *grid) {
  uint64_t across = bit_at(bit_width(31 / grid->cell_width)),
           down = bit_at(bit_width(15 / grid->cell_height));
  buf_printf(grid->out, "<g transform=\"translate(-6 -6)\">\n");
  for (uint64_t column = 0; column < grid->columns; column += across)
    add_text(grid->out, "column", 6 + column * grid->cell_width + grid->cell_width / 2, 0,
             arena_printf(&grid->arena, "%" PRIu64, column));
  for (uint64_t row = 0; row < grid->rows; row += down)
    add_text(grid->out, "row", 0, 10 + top_of(grid, row) + grid->cell_height / 2,
             arena_printf(&grid->arena, "%" PRIu64, row % grid->slice_rows));
  buf_add(grid->out, S("</g>\n"));
}

static void add_heading(Grid *grid) {
  add_text(grid->out, "title", 0, TEXT_LINE, grid->panel->title);
  Str rest = grid->panel->caption;
  for (unsigned line = 0; line < CAPTION_LINES && rest.len; line++) {
    Str head = str_head(rest, CAPTION_COLUMNS);
    head = head.len < rest.len ? str_head(head, str_find_last_char(head, ' ')) : head;
    add_text(grid->out, "note", 0, (line + 2) * TEXT_LINE + 4, head);
    rest = str_trim_left(str_drop(rest, head.len));
  }
}

static void add_legend(Grid *grid, uint64_t top) {
  add_text(grid->out, "note", 0, top, str_of(paint_name(paint_of(grid->panel))));
  for (uint64_t color = 0; color < MIN(color_count(grid->panel), MAX_LEGEND); color++) {
    uint64_t x = color % LEGEND_COLUMNS * SWATCH, y = top + 6 + color / LEGEND_COLUMNS * TEXT_LINE;
    buf_printf(grid->out,
               "<rect class=\"cell\" x=\"%" PRIu64 "\" y=\"%" PRIu64
               "\" width=\"%d\" height=\"%d\"",
               x, y, SWATCH, TEXT_LINE);
    add_fill(grid->out, color);
    buf_add(grid->out, S("/>"));
    add_text(grid->out, "label", x + SWATCH / 2, y + TEXT_LINE - 4,
             arena_printf(&grid->arena, "%" PRIu64, color));
  }
}

static Grid measure(Buf *out, const Layout *layout) {
  Grid grid = {.out = out, .columns = layout_extent(layout, layout->rank - 1)};
  grid.rows = bit_at(layout_element_bits(layout)) / grid.columns;
  grid.slice_rows = layout->rank > 1 ? layout_extent(layout, layout->rank - 2) : 1;
  grid.labelled = layout_element_bits(layout) <= MAX_LABELLED_BITS &&
                  (grid.columns <= MAX_LABELLED_COLUMNS || grid.rows == 1);
  unsigned plain = (unsigned)MAX(MIN(PLAIN_GRID / grid.columns, MAX_PLAIN_CELL), 2);
  grid.cell_width = grid.labelled ? LABELLED_WIDTH : plain;
  grid.cell_height = grid.labelled           ? LABELLED_HEIGHT
                     : grid.rows > TEXT_LINE ? plain
                                             : MAX_PLAIN_CELL;
  return grid;
}

static const char style[] =
    "<style>text{font:12px sans-serif;fill:#1d232e;pointer-events:none}\n"
    ".title{font-size:14px;font-weight:bold}.note{fill:#4a5261}\n"
    ".label,.row,.column{font:10px monospace;text-anchor:middle}.row{text-anchor:end}\n"
    ".row,.column{fill:#626b7b}.cell{stroke:#fff}\n"
    ".wave{fill:none;stroke:#1d232e;stroke-width:1.5;pointer-events:none}\n"
    ".conflict{fill:#e0202055;stroke:#b00000;stroke-width:1.5;pointer-events:none}</style>\n"
    "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

void layout_svg(Buf *out, const SvgPanel *panels, unsigned count) {
  Grid grid = measure(out, panels->layout);
  uint64_t width = MAX(AXIS_ROOM + grid.columns * grid.cell_width, MIN_PANEL) + 2 * MARGIN;
  uint64_t top = (CAPTION_LINES + 3) * TEXT_LINE,
           bottom = top + top_of(&grid, grid.rows) + TEXT_LINE;
  uint64_t colors = 0;
  for (unsigned i = 0; i < count; i++)
    colors = MAX(colors, MIN(color_count(&panels[i]), MAX_LEGEND));
  uint64_t height =
      bottom + (colors + LEGEND_COLUMNS - 1) / LEGEND_COLUMNS * TEXT_LINE + 2 * MARGIN;
  // Wide panels go one below the other, where the second is still in sight.
  bool is_stacked = count * width > MAX_ROW_OF_PANELS && width > height;
  uint64_t full_width = is_stacked ? width : count * width,
           full_height = is_stacked ? count * height : height;
  buf_printf(out,
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%" PRIu64 "\" height=\"%" PRIu64
             "\" viewBox=\"0 0 %" PRIu64 " %" PRIu64 "\" shape-rendering=\"crispEdges\">\n%s",
             full_width, full_height, full_width, full_height, style);
  for (unsigned i = 0; i < count; i++) {
    grid.panel = &panels[i];
    grid.inverse = layout_invert(panels[i].layout);
    buf_printf(out, "<g transform=\"translate(%" PRIu64 " %" PRIu64 ")\">\n",
               (is_stacked ? 0 : i * width) + MARGIN, (is_stacked ? i * height : 0) + MARGIN / 2);
    add_heading(&grid);
    add_legend(&grid, bottom);
    buf_printf(out, "<g class=\"grid\" transform=\"translate(%d %" PRIu64 ")\">\n", AXIS_ROOM, top);
    add_axes(&grid);
    add_cells(&grid);
    if (panels[i].wave)
      outline_wave(&grid);
    buf_add(out, S("</g></g>\n"));
  }
  buf_add(out, S("</svg>\n"));
  arena_free(&grid.arena);
}
