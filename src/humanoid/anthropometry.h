/* Shares of an adult's mass by segment, after Dempster's cadaver study. Limbs count once a side. */
#ifndef SINEW_HUMANOID_ANTHROPOMETRY_H
#define SINEW_HUMANOID_ANTHROPOMETRY_H

#define REFERENCE_STATURE_M 1.75
#define REFERENCE_MASS_KG 60.0
/* From hip to knee to ankle. */
#define REFERENCE_LEG_M 0.85

#define MASS_SHARE_PELVIS 0.142
#define MASS_SHARE_SPINE 0.139
#define MASS_SHARE_CHEST 0.190
#define MASS_SHARE_NECK 0.012
#define MASS_SHARE_HEAD 0.069
#define MASS_SHARE_CLAVICLE 0.013
#define MASS_SHARE_UPPER_ARM 0.028
#define MASS_SHARE_FOREARM 0.016
#define MASS_SHARE_HAND 0.006
#define MASS_SHARE_THIGH 0.100
#define MASS_SHARE_SHIN 0.0465
#define MASS_SHARE_FOOT 0.0145

#endif
