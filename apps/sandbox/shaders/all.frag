// Light is summed linearly, and leaves as sRGB.
in vec3 world, facing;
in vec4 paint;
in vec2 image_point;
out vec4 result;

uniform vec3 eye, sun;
uniform mat4 sun_projection;
uniform float shadow_texel_m, under_water;
uniform int style; // 0 plain, 1 with a floor grid, 2 without the head, 3 see-through
uniform sampler2DShadow shadows;
uniform sampler2D font, image;
uniform bool is_textured;

const vec3 HORIZON = vec3(0.72, 0.80, 0.88), ZENITH = vec3(0.20, 0.40, 0.78), DEEP = vec3(0.03, 0.20, 0.30);

vec3 sky(vec3 direction) {
    return mix(HORIZON, ZENITH, sqrt(clamp(direction.y, 0.0, 1.0)));
}

vec3 encode(vec3 light) {
    return pow(clamp(light, 0.0, 1.0), vec3(1.0 / 2.2));
}

#if defined(SHADOW)
void main() {}

#elif defined(SKY)
void main() {
    vec3 direction = normalize(world - eye);
    vec3 glow = vec3(1.0, 0.9, 0.7) * pow(max(dot(direction, sun), 0.0), 400.0);
    result = vec4(encode(mix(sky(direction) + glow, DEEP, under_water)), 1.0);
}

#elif defined(OVERLAY)
void main() {
    float distance = texture(font, facing.xy).r, edge = max(0.7 * fwidth(distance), 0.01);
    result = vec4(paint.rgb, paint.a * (facing.z > 0.5 ? smoothstep(0.5 - edge, 0.5 + edge, distance) : 1.0));
}

#else
float sunlight(vec3 normal) {
    vec3 place = (sun_projection * vec4(world + 2.0 * shadow_texel_m * normal, 1.0)).xyz * 0.5 + 0.5;
    vec2 reach = 0.8 / vec2(textureSize(shadows, 0));
    float lit = 0.0;
    for (int k = 0; k < 4; k++)
        lit += 0.25 * texture(shadows, vec3(place.xy + reach * vec2(k % 2 * 2 - 1, k / 2 * 2 - 1), place.z - 0.0002));
    return mix(lit, 1.0, smoothstep(0.45, 0.5, max(abs(place.x - 0.5), abs(place.y - 0.5))));
}

// A line every metre gives the eye a scale.
float grid() {
    vec2 width = fwidth(world.xz), off = abs(fract(world.xz + 0.5) - 0.5);
    vec2 line = (1.0 - smoothstep(vec2(0.008), 0.008 + width, off)) * min(0.03 / width, 1.0);
    return max(line.x, line.y);
}

void main() {
    vec4 texel = is_textured ? texture(image, image_point) : vec4(1.0);
    if ((style == 2 && paint.a < 0.9) || texel.a < 0.5)
        discard;
    vec3 toward_eye = normalize(eye - world), normal = normalize(facing);
    if (!gl_FrontFacing && dot(normal, toward_eye) < 0.0)
        normal = -normal;
    vec3 base = pow(paint.rgb * texel.rgb, vec3(2.2));
    if (style == 1)
        base *= 1.0 - 0.3 * grid() * step(0.99, normal.y);
    float lit = sunlight(normal), direct = max(dot(normal, sun), 0.0) * lit;
    vec3 ambient = mix(vec3(0.30, 0.29, 0.26), vec3(0.42, 0.48, 0.58), 0.5 + 0.5 * normal.y) * (0.9 + 0.15 * normal.z);
    float gleam = pow(max(dot(normal, normalize(sun + toward_eye)), 0.0), 48.0) * direct;
    vec3 light = base * (ambient + vec3(1.0, 0.93, 0.80) * direct) + (style == 1 ? 0.0 : 0.1) * gleam;
    float alpha = 1.0;
    if (style == 3) {
        float glancing = pow(1.0 - abs(dot(normal, toward_eye)), 4.0);
        light = mix(light, sky(reflect(-toward_eye, normal)), 0.7 * glancing) + 0.5 * gleam;
        alpha = mix(paint.a, 0.9, glancing);
    }
    float away = distance(eye, world);
    light = mix(light, HORIZON, 1.0 - exp(-pow(away / 150.0, 2.0)));
    result = vec4(encode(mix(light, DEEP, under_water * (1.0 - 0.7 * exp(-away / 4.0)))), alpha);
}
#endif
