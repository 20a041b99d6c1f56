#include "font.h"

#include <string.h>

enum { FIRST_LETTER = ' ', LETTER_COUNT = 95, COLUMNS = 16, CELL_WIDTH = 32, CELL_HEIGHT = 56, PIXELS_IN_A_UNIT = 4 };
#define STROKE_RADIUS 0.5
#define MARGIN_X 2.0
#define MARGIN_Y 2.0

/* Lines through points "xy", on a grid 0 to 4 wide and 0 to 9 high, with the baseline at 2. A space lifts the pen. */
/* clang-format off */
static const char *const strokes[LETTER_COUNT] = {
    "", "2925 2222", "1917 3937", "1813 3833 0747 0444", "481807163645443303 2922", "0249 0818170708 3444433334",
    "4217182938370403122244", "2927", "39272432", "19272412", "2824 0745 4705", "2723 0545", "2311", "1535", "2222",
    "1239", "193948433212030819", "172922 1242", "08193948470242", "0819394847364543321203 2636",
    "32390444", "490906364543321203", "3929070312324345361605", "094912", "16070819394847361605031232434536",
    "1222444839190806153546", "2626 2222", "2626 2311", "470543", "0646 0444", "074503", "08193948472524 2222",
    "4212030819394844242646",
    "022942 1434", "02093948473606 3645433202", "4839190803123243", "02092947442202", "49090242 0636", "490902 0636",
    "48391908031232434525", "0902 4942 0646", "1939 2922 1232", "4943321203", "0902 4905 1642", "090242", "0209254942",
    "02094249", "193948433212030819", "02093948463505", "193948433212030819 2441", "02093948463505 2542",
    "483919080716364543321203", "0949 2922", "090312324349", "092249", "0912263249", "0942 4902", "092549 2522", "09490242",
    "39191232", "1932", "19393212", "172937", "0141", "1928",
    "17374642 45150403123243", "0902 0617374643321203", "4637170603123243", "4942 4637170603123243", "054546371706031242",
    "49291812 0737", "47413010 4637170604133344", "0902 0617374642", "172722 1242 2929", "27373120 2010 3939", "0902 4704 2542",
    "19292332 3242", "0207 06172622 26374642", "0207 0617374642", "173746433212030617", "0700 0617374643321203",
    "4740 4637170603123243", "0207 05273746", "471706153544433202", "1913223242 0737", "0703123243 4742", "072247",
    "0712253247", "0742 4702", "0722 472210 1000", "07470242", "39282615242332", "2921", "19282635242312", "05163445",
};
/* clang-format on */

static double distance_to_strokes(const char *points, double x, double y) {
    double least = INFINITY;
    for (const char *at = points; *at; at += *at == ' ' ? 1 : 2) {
        if (*at == ' ' || at[2] == ' ' || !at[2])
            continue;
        snw_vec3 from = snw_v3(at[0] - '0', at[1] - '0', 0), along = snw_sub(snw_v3(at[2] - '0', at[3] - '0', 0), from);
        snw_vec3 off = snw_sub(snw_v3(x, y, 0), from);
        double length = snw_dot(along, along), share = length > 0 ? snw_clamp(snw_dot(off, along) / length, 0, 1) : 0;
        /* A dot is drawn a little larger than a line is wide. */
        least = fmin(least, snw_length(snw_add_scaled(off, along, -share)) - (length > 0 ? 0 : 0.2));
    }
    return least;
}

void font_draw_atlas(uint8_t pixels[FONT_ATLAS_HEIGHT][FONT_ATLAS_WIDTH]) {
    memset(pixels, 0, (size_t)FONT_ATLAS_HEIGHT * FONT_ATLAS_WIDTH);
    for (int letter = 0; letter < LETTER_COUNT; letter++)
        for (int row = 0; row < CELL_HEIGHT; row++)
            for (int column = 0; column < CELL_WIDTH; column++) {
                double x = (column + 0.5) / PIXELS_IN_A_UNIT - MARGIN_X,
                       y = (CELL_HEIGHT - row - 0.5) / PIXELS_IN_A_UNIT - MARGIN_Y;
                double inside = STROKE_RADIUS - distance_to_strokes(strokes[letter], x, y);
                pixels[letter / COLUMNS * CELL_HEIGHT + row][letter % COLUMNS * CELL_WIDTH + column] =
                    (uint8_t)snw_clamp(128 + 90 * inside, 0, 255);
            }
}

canvas canvas_at(mesh *out, snw_pose pose, double unit_m) {
    return (canvas){out, pose.position, snw_rotate(pose.rotation, snw_v3(unit_m, 0, 0)),
                    snw_rotate(pose.rotation, snw_v3(0, -unit_m, 0))};
}

/* `letter` is -1 for a plain box. */
static void add_quad(const canvas *self, double x, double y, double width, double height, int letter, rgba colour) {
    static const int corners[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    for (int k = 0; k < 6; k++) {
        snw_vec3 point = snw_add_scaled(snw_add_scaled(self->origin, self->right, x + width * corners[k][0]),
                                        self->down, y + height * corners[k][1]);
        int column = letter % COLUMNS + corners[k][0], row = letter / COLUMNS + corners[k][1];
        mesh_add(self->out, point,
                 snw_v3((double)column * CELL_WIDTH / FONT_ATLAS_WIDTH, (double)row * CELL_HEIGHT / FONT_ATLAS_HEIGHT,
                        letter >= 0),
                 colour);
    }
}

void canvas_box(const canvas *self, double x, double y, double width, double height, rgba colour) {
    add_quad(self, x, y, width, height, -1, colour);
}

void canvas_text(const canvas *self, double x, double y, double size, rgba colour, const char *text) {
    double width = size * CELL_WIDTH / CELL_HEIGHT;
    for (int column = 0; *text; text++) {
        int letter = (unsigned char)*text - FIRST_LETTER;
        if (*text == '\n') {
            column = 0;
            y += size;
            continue;
        }
        if (letter)
            add_quad(self, x + column * FONT_ADVANCE * size - (width - FONT_ADVANCE * size) / 2, y, width, size,
                     letter > 0 && letter < LETTER_COUNT ? letter : '?' - FIRST_LETTER, colour);
        column++;
    }
}

void canvas_note(const canvas *self, double x, double y, double anchor_x, double anchor_y, double size,
                 const char *text) {
    size_t longest = 0, lines = 0;
    for (const char *line = text; line; line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL, lines++)
        longest = strcspn(line, "\n") > longest ? strcspn(line, "\n") : longest;
    double margin = (lines > 1 ? 0.4 : 0.1) * size, width = (double)longest * FONT_ADVANCE * size + 0.8 * size,
           height = (double)lines * size + 2 * margin;
    x -= anchor_x * width;
    y -= anchor_y * height;
    canvas_box(self, x, y, width, height, 0x141A22B8);
    canvas_text(self, x + 0.4 * size, y + margin, size, 0xFFFFFFFF, text);
}
