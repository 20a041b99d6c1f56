#include "humanoid/joint_names.h"

#include "base/geometry.h"

#include <string.h>

enum { LONGEST_NAME = 128 };

typedef struct vocabulary {
    uint32_t roles;
    const char *words; /* each ends in a space */
} vocabulary;

static const vocabulary latin_words[] = {
    {ROLE_HIPS, "hips pelvis "},
    {ROLE_HIPS | ROLE_THIGH, "hip "},
    {ROLE_SPINE, "spine chest torso abdomen thorax waist lowerback upperback tummy "},
    {ROLE_NECK, "neck "},
    {ROLE_HEAD, "head skull "},
    {ROLE_THIGH, "thigh upleg upperleg legupper femur "},
    {ROLE_THIGH | ROLE_SHIN, "leg "},
    {ROLE_SHIN, "shin calf knee tibia lowleg lowerleg leglower loleg "},
    {ROLE_FOOT, "foot ankle "},
    {ROLE_TOES, "toe toes ball toebase forefoot "},
    {ROLE_CLAVICLE, "clavicle collar clav "},
    {ROLE_CLAVICLE | ROLE_UPPER_ARM, "shoulder shldr "},
    {ROLE_UPPER_ARM, "upperarm uparm armupper humerus bicep "},
    {ROLE_UPPER_ARM | ROLE_FOREARM, "arm "},
    {ROLE_FOREARM, "forearm lowerarm lowarm armlower loarm elbow radius ulna "},
    {ROLE_HAND, "hand wrist "},
    {ROLE_THUMB, "thumb "},
    {ROLE_INDEX, "index pointer "},
    {ROLE_MIDDLE, "middle mid "},
    {ROLE_RING, "ring "},
    {ROLE_LITTLE, "little pinky pinkie "},
    {ROLE_FINGER, "finger fingers "},
    {ROLE_EYE, "eye eyeball "},
    {ROLE_JAW, "jaw "},
    {ROLE_PALM, "palm metacarpal carpal inhand meta "},
    {ROLE_TWIST, "twist roll foretwist part "},
    {ROLE_END, "end nub tip top site leaf headtop "},
    {ROLE_HELPER, "ik pole target ctrl ctl control mch helper share slot handslot socket prop weapon attach dummy heel "
                  "corrective correctiveroot tweak effector camera light footsteps "},
    {ROLE_ACCESSORY,
     "hair skirt tail wing feather fin cape cloak cloth coat sleeve ribbon breast bust ear brow eyebrow lid eyelid "
     "lip tongue teeth ponytail hat face chin nose cheek temple forehead "},
    {ROLE_QUALIFIED, "upper lower "},
    {ROLE_DEFORM, "def "},
};

/* MMD's names, which are matched anywhere and in this order: wrist and ankle hold the sign for neck. */
static const vocabulary japanese_words[] = {
    {ROLE_HELPER, "ＩＫ"},  {ROLE_HELPER, "ダミー"}, {ROLE_HELPER, "キャンセル"},
    {ROLE_TWIST, "捩"},     {ROLE_ACCESSORY, "髪"},  {ROLE_ACCESSORY, "スカート"},
    {ROLE_THUMB, "親指"},   {ROLE_INDEX, "人指"},    {ROLE_INDEX, "人差"},
    {ROLE_MIDDLE, "中指"},  {ROLE_RING, "薬指"},     {ROLE_LITTLE, "小指"},
    {ROLE_HAND, "手首"},    {ROLE_FOOT, "足首"},     {ROLE_TOES, "つま先"},
    {ROLE_TOES, "足先"},    {ROLE_SHIN, "ひざ"},     {ROLE_SHIN, "膝"},
    {ROLE_THIGH, "足"},     {ROLE_FOREARM, "ひじ"},  {ROLE_FOREARM, "肘"},
    {ROLE_UPPER_ARM, "腕"}, {ROLE_CLAVICLE, "肩"},   {ROLE_NECK, "首"},
    {ROLE_HEAD, "頭"},      {ROLE_SPINE, "上半身"},  {ROLE_HIPS, "下半身"},
    {ROLE_HIPS, "腰"},      {ROLE_EYE, "目"},
};

static bool is_upper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

static bool is_lower(char letter) {
    return letter >= 'a' && letter <= 'z';
}

/* The letters of a name in lower case, and which of them start a word; starts[length] is true. */
typedef struct spelling {
    char letters[LONGEST_NAME];
    bool starts[LONGEST_NAME + 1];
    size_t length;
} spelling;

static spelling spell(const char *name) {
    spelling out = {0};
    for (const char *at = name; *at && out.length + 1 < LONGEST_NAME; at++) {
        if (!is_upper(*at) && !is_lower(*at))
            continue;
        char before = (char)(at > name ? at[-1] : ' ');
        out.starts[out.length] =
            !(is_lower(before) || is_upper(before)) || (is_upper(*at) && (is_lower(before) || is_lower(at[1])));
        out.letters[out.length++] = (char)(is_upper(*at) ? *at - 'A' + 'a' : *at);
    }
    out.starts[out.length] = true;
    return out;
}

/* The longest known word at this letter; it may span several written ones, as "UpLeg" does. Short words must end
 * where a written one does, so that "armature" holds no arm. Returns its length, or 0. */
static size_t match_word(const spelling *name, size_t at, uint32_t *roles) {
    size_t longest = 0;
    for (size_t i = 0; i < COUNT_OF(latin_words); i++)
        for (const char *word = latin_words[i].words; *word; word = strchr(word, ' ') + 1) {
            size_t length = (size_t)(strchr(word, ' ') - word);
            if (length > longest && strncmp(name->letters + at, word, length) == 0 &&
                (length > 3 || name->starts[at + length])) {
                longest = length;
                *roles = latin_words[i].roles;
            }
        }
    return longest;
}

/* "left", "L" alone, or an l that is glued to a known word, as in "lfemur". Returns its length, or 0. */
static size_t match_side(const spelling *name, size_t at, int *side) {
    const char *letters = name->letters + at;
    if (*letters != 'l' && *letters != 'r')
        return 0;
    uint32_t roles;
    size_t length = strncmp(letters, "left", 4) == 0 ? 4 : strncmp(letters, "right", 5) == 0 ? 5 : 0;
    if (!length && (name->starts[at + 1] || (!match_word(name, at, &roles) && match_word(name, at + 1, &roles))))
        length = 1;
    if (length)
        *side = *letters == 'l' ? -1 : 1;
    return length;
}

static void read_latin(const char *text, name_hints *hints) {
    spelling name = spell(text);
    for (size_t at = 0; at < name.length;) {
        uint32_t roles = 0;
        size_t length = match_side(&name, at, &hints->side);
        if (!length)
            length = match_word(&name, at, &roles);
        hints->roles |= roles;
        at += length;
        if (!length)
            while (!name.starts[++at])
                continue;
    }
}

name_hints read_joint_name(const char *name) {
    name_hints hints = {0};
    if (!name)
        return hints;
    /* What stands before a colon is the character's name. */
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    read_latin(name, &hints);
    for (size_t i = 0; i < COUNT_OF(japanese_words); i++)
        if (strstr(name, japanese_words[i].words)) {
            hints.roles |=
                japanese_words[i].roles | (strstr(name, "先") && japanese_words[i].roles != ROLE_TOES ? ROLE_END : 0);
            break;
        }
    hints.side = strstr(name, "左") ? -1 : strstr(name, "右") ? 1 : hints.side;
    hints.deforms = hints.roles & ROLE_DEFORM;
    hints.roles &= ~(uint32_t)ROLE_DEFORM;
    /* "HandIndex1" is a finger, and "BigToe" and "IndexToe" are not. */
    if (hints.roles & ROLE_TOES)
        hints.roles &= ~(uint32_t)(ROLES_OF_FINGERS | ROLE_FOOT);
    if (hints.roles & (ROLES_OF_FINGERS | ROLE_PALM))
        hints.roles &= ~(uint32_t)ROLE_HAND;
    return hints;
}
