/* Small ASCII FBX files, put together in a test. */
#ifndef SINEW_TESTS_SKETCH_H
#define SINEW_TESTS_SKETCH_H

#include "sinew/io.h"
#include "support/support.h"

#define TICKS_PER_S 46186158000.0
enum { SKETCH_SIZE = 1 << 16, SKETCH_FIRST_JOINT = 100 };

typedef struct sketch {
    char header[256], settings[256], objects[SKETCH_SIZE], connections[SKETCH_SIZE / 4];
    char text[2 * SKETCH_SIZE];
    int last_id, stack, layer;
} sketch;

/* Free it. */
sketch *new_sketch(void);
void sketch_objects(sketch *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `property` may be NULL. */
void sketch_connect(sketch *self, int input, int user, const char *property);
/* Properties are given as "Name=1,2,3;Other=4". */
void sketch_model(sketch *self, int id, int parent, const char *name, const char *subclass, const char *properties);
/* The adult mannequin in centimetres, with ids from SKETCH_FIRST_JOINT on in the order of its bones. */
void sketch_figure(sketch *self, const char *properties_of_all);
/* Each becomes the one that later calls add to. A take comes with a first layer. */
void sketch_take(sketch *self, const char *name, double start_s, double end_s);
int sketch_layer(sketch *self, const char *properties);
/* Drives one channel, such as "d|X", with keys such as "0=0 1.5=90". `more` is added to the curve's records. */
void sketch_curve(sketch *self, int target, const char *property, const char *channel, const char *keys,
                  const char *more);
/* Valid until the next call for this sketch. */
const char *sketch_text(sketch *self);

/* Gathers the library's warnings. */
typedef struct heard {
    char text[2048];
} heard;
snw_log listen_with(heard *out);
/* With the floor at 0 and nothing else corrected. */
snw_load_def literal_def(void);

#endif
