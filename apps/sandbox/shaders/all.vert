// Compiled once for each pass, with one of SOLID, SHADOW, SKY or OVERLAY defined.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal; // for an overlay, its place in the font
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;

uniform mat4 model, view_projection;

out vec3 world, facing;
out vec4 paint;
out vec2 image_point;

void main() {
    world = (model * vec4(position, 1.0)).xyz;
    facing = mat3(model) * normal;
    paint = colour;
    image_point = uv;
    gl_Position = view_projection * vec4(world, 1.0);
#ifdef SKY
    gl_Position.z = gl_Position.w * 0.99999;
#endif
}
