/* The trace CSV that `simulate` and `play` write: the time, the caller's own poses, then the world's named bodies. */
#ifndef SINEW_CLI_TRACE_H
#define SINEW_CLI_TRACE_H

#include "sinew/io.h"
#include "sinew/world.h"

typedef struct trace trace;

/* Its bodies are those that are named and not static now, except for `skip_character`'s (0 skips none). A NULL `output`
 * gives a NULL trace, which the other functions accept. */
snw_status trace_open(snw_output *output, const snw_world *world, const char *const *pose_names, size_t pose_count,
                      uint32_t skip_character, trace **out_trace, snw_error *error);
/* A body that is gone leaves its fields empty. */
void trace_write_row(trace *self, double time_s, const snw_pose *poses);
void trace_free(trace *self);

#endif
