/* All of libsinew. The file readers and writers are a second library: see sinew/io.h. */
#ifndef SINEW_SINEW_H
#define SINEW_SINEW_H

#include "sinew/analysis.h"
#include "sinew/base.h"
#include "sinew/contact.h"
#include "sinew/diagnostics.h"
#include "sinew/edit.h"
#include "sinew/hand.h"
#include "sinew/host.h"
#include "sinew/job.h"
#include "sinew/joint.h"
#include "sinew/math.h"
#include "sinew/mechanism.h"
#include "sinew/player.h"
#include "sinew/query.h"
#include "sinew/retarget.h"
#include "sinew/ragdoll.h"
#include "sinew/rig.h"
#include "sinew/save.h"
#include "sinew/scene.h"
#include "sinew/walker.h"
#include "sinew/water.h"
#include "sinew/world.h"

#endif
