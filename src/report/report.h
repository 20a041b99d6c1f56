/* Builds the self-contained HTML report of a job or of a play: a 3D replay, a span timeline, plots,
 * tables and failures to click. Everything is copied as it is added, and all text stays text.
 *
 * A NULL report ignores every call. Running out of memory is remembered, and report_write says so.
 * The page opens at a given moment and view with a fragment: "#t=2.5&yaw=30&pitch=15&distance=4". */
#ifndef SINEW_REPORT_REPORT_H
#define SINEW_REPORT_REPORT_H

#include "sinew/io.h"

typedef struct report report;

/* Colours are 0xRRGGBB. */
enum {
    REPORT_BLUE = 0x3b7dd8,
    REPORT_ORANGE = 0xe8913a,
    REPORT_GREEN = 0x3aa76d,
    REPORT_PURPLE = 0x9467bd,
    REPORT_TEAL = 0x2ab0b8,
    REPORT_RED = 0xd64545,
    REPORT_GREY = 0xa9b1bb,
};

typedef enum report_shape_kind {
    REPORT_SPHERE,
    REPORT_CAPSULE,
    REPORT_CYLINDER,
    REPORT_BOX,
    REPORT_MESH
} report_shape_kind;

typedef struct report_shape {
    report_shape_kind kind;
    double radius_m;
    double length_m; /* along local Y: a cylinder's height, or the distance between a capsule's two centres */
    snw_vec3 size_m; /* a box's full extent */
    const snw_vec3 *vertices;
    const uint32_t *indices; /* three a triangle */
    size_t vertex_count, index_count;
    snw_pose offset; /* of the shape within its poses; all zero for none */
    uint32_t colour;
    double transparency; /* 0 is solid */
    bool under_skin;     /* it is drawn only while skins are switched off */
    bool followed;       /* the panel's camera keeps this shape in the middle */
} report_shape;

/* A bone's capsule, in its bone space. */
report_shape report_bone(const snw_bone_info *bone, double scale, uint32_t colour);

/* Evenly timed values: snw_pose for a shape, double for a series. */
typedef struct report_samples {
    const void *first;
    size_t count;
    size_t stride; /* bytes from one to the next; 0 for a packed array */
    double step_s;
} report_samples;

/* Times run from 0 to duration_s. Returns NULL when memory is out. */
report *report_create(const char *title, const char *subtitle, double duration_s);
snw_status report_write(const report *page, snw_output *output, snw_error *error);
void report_destroy(report *page);

/* For a caller that ran out of memory for something that belongs in the report. */
void report_note_no_memory(report *page);

/* Panels stand side by side and share one orbit. Shapes and markers go to the panel added last.
 * `floor_grid` draws an endless floor at height 0. */
void report_add_panel(report *page, const char *title, bool floor_grid);
void report_add_static(report *page, const report_shape *shape, snw_pose pose);
/* The report thins the poses to a rate that suits the eye. */
void report_add_moving(report *page, const report_shape *shape, report_samples poses);
/* `moves` has, for each of the skin's joints, the poses that take it from its rest to where it is. */
void report_add_skin(report *page, const snw_skin *skin, const report_samples *moves, size_t joint_count,
                     uint32_t colour);
/* A dot that shows through everything from start_s to end_s. An end before the start wraps round. */
void report_add_marker(report *page, snw_vec3 position, uint32_t colour, double start_s, double end_s);

/* A bar on the timeline, in the row of that name. `kind` names its colour in the legend; `detail` may be NULL. */
void report_add_span(report *page, const char *row, const char *kind, uint32_t colour, double start_s, double end_s,
                     bool failed, const char *detail);

/* Series go to the plot added last. `span_row`, or NULL, names a timeline row to shade behind them. */
void report_add_plot(report *page, const char *title, const char *unit, const char *span_row);
/* Thinning keeps the peaks. A value that is not finite leaves a gap. */
void report_add_series(report *page, const char *name, uint32_t colour, report_samples values);

/* Rows go to the table added last. Cells are separated by tabs, here and in `header`. */
void report_add_table(report *page, const char *title, const char *header);
void report_add_row(report *page, bool failed, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Listed at the top; a click goes to its time. */
void report_add_failure(report *page, double time_s, const char *text);

#endif
