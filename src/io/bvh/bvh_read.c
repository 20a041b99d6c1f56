/* The BVH reader. */
#include "base/memory.h"
#include "io/source.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_FRAME_TIME_S (1.0 / 30)
enum { SHOWN_WORD_LENGTH = 30 };

typedef struct parser {
    source *file;
    const char *at;
    size_t line;
    snw_error *error;
} parser;

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\v' || letter == '\f';
}

static bool ends_word(char letter) {
    return is_blank(letter) || letter == '\n' || letter == '\0' || letter == '{' || letter == '}' || letter == ':';
}

static void skip_blanks(parser *in) {
    while (is_blank(*in->at))
        in->at++;
}

static void skip_space(parser *in) {
    for (skip_blanks(in); *in->at == '\n' || *in->at == '#'; skip_blanks(in)) {
        in->line += *in->at == '\n';
        in->at += *in->at == '\n' ? 1 : strcspn(in->at, "\n");
    }
}

static snw_status fail(const parser *in, const char *format, ...) PRINTF_LIKE(2);
static snw_status fail(const parser *in, const char *format, ...) {
    char cause[sizeof in->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(in->error, SNW_BAD_FILE, "line %zu: %s", in->line, cause);
}

static snw_status fail_expecting(const parser *in, const char *expected) {
    if (!*in->at)
        return fail(in, "the file ends where %s should follow: it is cut short", expected);
    if ((unsigned char)*in->at < ' ')
        return fail(in, "expected %s, not the control character %d", expected, *in->at);
    int length = 1;
    while ((unsigned char)in->at[length] > ' ' && (length < SHOWN_WORD_LENGTH || (in->at[length] & 0xC0) == 0x80))
        length++;
    return fail(in, "expected %s, not \"%.*s\"", expected, length, in->at);
}

/* Letter case is ignored. */
static bool accept(parser *in, const char *word) {
    skip_space(in);
    size_t length = strlen(word);
    if (strncasecmp(in->at, word, length) != 0 || !(ends_word(word[0]) || ends_word(in->at[length])))
        return false;
    in->at += length;
    return true;
}

static snw_status expect(parser *in, const char *word) {
    return accept(in, word) ? SNW_OK : fail_expecting(in, word);
}

static snw_status read_number(parser *in, double *out) {
    const char *end = number_parse(in->at, true, out);
    if (!end || !ends_word(*end))
        return fail_expecting(in, "a number");
    if (fabs(*out) > SOURCE_MAX_VALUE)
        return fail(in, "a number is larger than the limit of %.0f", SOURCE_MAX_VALUE);
    in->at = end;
    return SNW_OK;
}

static snw_status next_number(parser *in, double *out) {
    skip_space(in);
    return read_number(in, out);
}

static snw_status read_channels(parser *in, source_node *node) {
    static const char *const names[BVH_MAX_CHANNELS] = {"Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation",
                                                        "Zrotation", "Xscale",    "Yscale",    "Zscale"};
    double count;
    RETURN_IF_FAILED(next_number(in, &count));
    if (count < 0 || count > BVH_MAX_CHANNELS || count != floor(count) || node->bvh.channel_count)
        return fail(in, "a joint has one CHANNELS line, of 0 to %d channels", BVH_MAX_CHANNELS);
    /* Values follow the order of the CHANNELS lines, which has to be that of the joints. */
    if (node != &in->file->nodes[in->file->node_count - 1])
        return fail(in, "the CHANNELS of \"%s\" must come before its children", node->name);
    while (node->bvh.channel_count < count) {
        uint8_t channel = 0;
        while (channel < BVH_MAX_CHANNELS && !accept(in, names[channel]))
            channel++;
        if (channel == BVH_MAX_CHANNELS)
            return fail_expecting(in, "a channel such as Xposition or Zrotation");
        node->bvh.channels[node->bvh.channel_count++] = channel;
        node->tracks |= channel < BVH_ROTATION ? SNW_TRACK_POSITION : channel < BVH_SCALE ? SNW_TRACK_ROTATION : 0;
    }
    in->file->channel_count += node->bvh.channel_count;
    return SNW_OK;
}

/* A name runs to the end of its line or to the brace, so it may hold spaces. */
static snw_status open_joint(parser *in, int *current, bool is_end_site) {
    skip_blanks(in);
    const char *name = in->at;
    size_t length = strcspn(name, "\n{");
    /* In Shift JIS, as from MMD, a brace can be the second half of a letter. */
    while (length && name[length] == '{' && name[length - 1] & 0x80)
        length += 1 + strcspn(name + length + 1, "\n{");
    in->at += length;
    while (length && is_blank(name[length - 1]))
        length--;
    if (in->file->node_count == SNW_MAX_JOINTS)
        return error_set(in->error, SNW_FULL, "line %zu: it has more joints than the limit of %d", in->line,
                         SNW_MAX_JOINTS);
    snw_status status = source_add_node(in->file, name, is_end_site ? 0 : length, *current, in->error);
    RETURN_IF_FAILED(error_prefix(in->error, status, "line %zu", in->line));
    *current = (int)in->file->node_count - 1;
    in->file->nodes[*current].bvh.is_end_site = is_end_site;
    return expect(in, "{");
}

static snw_status read_statement(parser *in, int *current) {
    source_node *node = &in->file->nodes[*current];
    if (accept(in, "OFFSET")) {
        snw_vec3 *offset = &node->stored.origin;
        RETURN_IF_FAILED(next_number(in, &offset->x));
        RETURN_IF_FAILED(next_number(in, &offset->y));
        return next_number(in, &offset->z);
    }
    if (accept(in, "}")) {
        *current = node->parent;
        return SNW_OK;
    }
    if (node->bvh.is_end_site)
        return fail_expecting(in, "OFFSET or } in an End Site");
    if (accept(in, "CHANNELS"))
        return read_channels(in, node);
    if (accept(in, "JOINT"))
        return open_joint(in, current, false);
    if (accept(in, "End") || accept(in, "EndSite"))
        return open_joint(in, current, true);
    return fail_expecting(in, "OFFSET, CHANNELS, JOINT, End Site or }");
}

static snw_status read_hierarchy(parser *in) {
    RETURN_IF_FAILED(expect(in, "HIERARCHY"));
    RETURN_IF_FAILED(expect(in, "ROOT"));
    do {
        int current = -1;
        RETURN_IF_FAILED(open_joint(in, &current, false));
        while (current >= 0)
            RETURN_IF_FAILED(read_statement(in, &current));
    } while (accept(in, "ROOT"));
    return SNW_OK;
}

static snw_status read_line_of_values(parser *in, float *values, size_t room, size_t *count) {
    for (*count = 0; *in->at && *in->at != '\n' && *in->at != '#'; skip_blanks(in)) {
        double value;
        RETURN_IF_FAILED(read_number(in, &value));
        if (*count == room)
            return fail(in, "it has more frames than the limit of %d", SOURCE_MAX_FRAMES);
        values[(*count)++] = (float)value;
    }
    return SNW_OK;
}

static size_t count_words(const char *at) {
    size_t words = 0;
    for (bool inside = false; *at; at++) {
        bool letter = (unsigned char)*at > ' ';
        words += letter && !inside;
        inside = letter;
    }
    return words;
}

/* A frame is a line, unless the first line shows that this file wraps them or runs them together. */
static snw_status read_frames(parser *in) {
    source *file = in->file;
    size_t width = file->channel_count, room = count_words(in->at), filled = 0, first_line = 0, first_count = 0;
    if (room / width > SOURCE_MAX_FRAMES)
        return error_set(in->error, SNW_FULL, "it has more frames than the limit of %d", SOURCE_MAX_FRAMES);
    file->channel_values = ALLOCATE(file->allocator, float, room);
    if (!file->channel_values)
        return error_no_memory(in->error, "its frames");
    for (skip_space(in); *in->at;) {
        size_t count, line = in->line;
        if (!progress_at(file->meter, (double)filled / (double)(room + 1)))
            return SNW_CANCELLED;
        RETURN_IF_FAILED(read_line_of_values(in, file->channel_values + filled, room - filled, &count));
        first_line = filled ? first_line : line;
        first_count = filled ? first_count : count;
        skip_space(in);
        bool crosses = count < width ? filled % width + count > width : count % width != 0;
        if (first_count == width ? count != width : crosses || (!*in->at && (filled + count) % width)) {
            bool cut = !*in->at && first_count == width && count < width;
            in->line = first_count == width ? line : first_line;
            return fail(in, "frame %zu has %zu values, and the hierarchy has %zu channels%s",
                        first_count == width ? filled / width + 1 : 1, first_count == width ? count : first_count,
                        width, cut ? ": the file is cut short" : "");
        }
        filled += count;
    }
    file->frame_count = (int)(filled / width);
    return SNW_OK;
}

/* Frame times are rounded, often to 0.008333 or 0.033333. The rate is the whole one that rounds to what is written. */
static double rate_of(double frame_time_s) {
    double rate = 1 / frame_time_s;
    return fabs(1 / round(rate) - frame_time_s) < 1e-6 ? round(rate) : rate;
}

static snw_status read_motion(parser *in) {
    double declared, frame_time_s;
    RETURN_IF_FAILED(expect(in, "MOTION"));
    RETURN_IF_FAILED(expect(in, "Frames"));
    accept(in, ":");
    RETURN_IF_FAILED(next_number(in, &declared));
    if (!accept(in, "FrameTime")) {
        RETURN_IF_FAILED(expect(in, "Frame"));
        RETURN_IF_FAILED(expect(in, "Time"));
    }
    accept(in, ":");
    RETURN_IF_FAILED(next_number(in, &frame_time_s));
    if (declared <= 1 && frame_time_s == 0)
        frame_time_s = DEFAULT_FRAME_TIME_S;
    if (!(frame_time_s >= 1e-4 && frame_time_s <= 10))
        return fail(in, "the Frame Time must lie from 0.0001 to 10 seconds");
    in->file->frame_rate_hz = rate_of(frame_time_s);
    if (in->file->channel_count)
        RETURN_IF_FAILED(read_frames(in));
    if (!in->file->frame_count && declared > 1)
        return fail(in, "the file ends where %.0f frames should follow: it is cut short", declared);
    if (in->file->frame_count != declared)
        log_write(in->file->log, SNW_LOG_WARNING, "%s: it says Frames: %.0f, but holds %d; all of those are read",
                  in->file->path, declared, in->file->frame_count);
    return in->file->frame_count ? source_add_clip(in->file, "", in->error) : SNW_OK;
}

/* Turns the axes about one of themselves. */
static void turn_about_axis(affine *transform, int axis, double degrees) {
    snw_vec3 *axes[] = {&transform->x, &transform->y, &transform->z};
    snw_vec3 first = *axes[(axis + 1) % 3], second = *axes[(axis + 2) % 3];
    double s = sin(degrees * SNW_DEGREE), c = cos(degrees * SNW_DEGREE);
    *axes[(axis + 1) % 3] = snw_add_scaled(snw_scale(first, c), second, s);
    *axes[(axis + 2) % 3] = snw_add_scaled(snw_scale(second, c), first, -s);
}

static void sample_channels(const source *file, int frame, affine *local) {
    const float *value = file->channel_values + (size_t)frame * file->channel_count;
    for (size_t n = 0; n < file->node_count; n++) {
        const source_node *node = &file->nodes[n];
        double *position[] = {&local[n].origin.x, &local[n].origin.y, &local[n].origin.z};
        for (int i = 0; i < node->bvh.channel_count; i++, value++) {
            int channel = node->bvh.channels[i];
            if (channel < BVH_ROTATION)
                *position[channel] = *value + (node->bvh.adds ? *position[channel] : 0);
            else if (channel < BVH_SCALE && *value != 0)
                turn_about_axis(&local[n], channel - BVH_ROTATION, *value);
        }
    }
}

/* Some exporters give every joint position channels that add to its offset, and leave them at zero. */
static void find_adding_joints(source *file) {
    const float *value = file->channel_values + (size_t)(file->frame_count / 2) * file->channel_count;
    for (source_node *node = file->nodes; node < file->nodes + file->node_count; node++) {
        snw_vec3 place = node->stored.origin;
        double *position[] = {&place.x, &place.y, &place.z};
        for (int i = 0; i < node->bvh.channel_count; i++, value++)
            if (node->bvh.channels[i] < BVH_ROTATION)
                *position[node->bvh.channels[i]] = *value;
        node->bvh.adds = node->parent >= 0 && snw_length(place) < 0.2 * snw_length(node->stored.origin);
    }
}

static void warn_of_scale_channels(const source *file) {
    const float *first = file->channel_values;
    for (const source_node *node = file->nodes; node < file->nodes + file->node_count; node++)
        for (int i = 0; i < node->bvh.channel_count; i++, first++)
            for (int frame = 0; node->bvh.channels[i] >= BVH_SCALE && frame < file->frame_count; frame++)
                if (fabsf(first[(size_t)frame * file->channel_count] - 1) > 1e-3F) {
                    log_write(file->log, SNW_LOG_WARNING,
                              "%s: frame %d scales joint \"%s\", and scale channels are not read", file->path,
                              frame + 1, node->name);
                    return;
                }
}

snw_status bvh_read(source *file, file_data *data, snw_error *error) {
    file->format = "bvh";
    /* Pasted text brings no-break spaces. */
    for (char *at = data->bytes; (at = strstr(at, "\xC2\xA0"));)
        at[0] = at[1] = ' ';
    parser in = {file, data->bytes, 1, error};
    RETURN_IF_FAILED(read_hierarchy(&in));
    skip_space(&in);
    if (*in.at)
        RETURN_IF_FAILED(read_motion(&in));
    file->sample = sample_channels;
    if (file->frame_count) {
        find_adding_joints(file);
        warn_of_scale_channels(file);
    }
    return SNW_OK;
}
