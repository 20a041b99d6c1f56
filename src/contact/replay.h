/* A solved clip, read back as a performance among the take's props, with its skin on the joints that were written. */
#ifndef SINEW_CONTACT_REPLAY_H
#define SINEW_CONTACT_REPLAY_H

#include "contact/skin.h"
#include "contact/touch.h"

typedef struct placed_joint {
    snw_pose world;
    uint64_t stamp;
} placed_joint;

typedef struct replay {
    snw_performance played; /* it borrows all but its frames */
    skin_pose skin;         /* of the frame that was last asked for */
    int frame;
    placed_joint *joints;
    uint64_t stamp; /* that of the joints which are placed for this frame */
} replay;

/* The clip has the take's frames. False when memory is out; call replay_close either way. */
bool replay_open(replay *out, const snw_performance *take, const snw_clip *clip);
/* Reads the clip's frames, which it has none of until then. */
void replay_read(replay *own);
void replay_close(replay *own);
/* NULL for a body with no skin. It holds until the next call. */
skin_pose *replay_skin(replay *own, int frame);

#endif
