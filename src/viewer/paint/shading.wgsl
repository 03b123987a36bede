// Positions are relative to the middle of the stage, in units of its radius. Colours are linear.

struct View {
    to_clip: mat4x4<f32>,
    to_shadow: mat4x4<f32>,
    eye: vec4<f32>,
    // Towards the key light.
    light: vec4<f32>,
    // The ground's height, grid cells per unit, and the grid's shift in cells along x and z.
    ground: vec4<f32>,
    // Its last part is 1 for a lit floor, and 0 for one that shows only the shadow.
    backdrop: vec4<f32>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var print: texture_2d<f32>;
@group(2) @binding(1) var print_sampler: sampler;

override SHADOW_TAPS: i32;

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal_and_openness: vec4<f32>,
    @location(9) uv: vec2<f32>,
    @location(10) tint: vec4<f32>,
}

struct Instance {
    // The rows of its placement.
    @location(2) x: vec4<f32>,
    @location(3) y: vec4<f32>,
    @location(4) z: vec4<f32>,
    // The rows of its map for normals, then: gloss, whether it is flesh, whether it is selected.
    @location(5) normal_x: vec4<f32>,
    @location(6) normal_y: vec4<f32>,
    @location(7) normal_z: vec4<f32>,
    // Its alpha says whether it is metal.
    @location(8) color: vec4<f32>,
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal_and_openness: vec4<f32>,
    @location(3) color: vec4<f32>,
    @location(4) @interpolate(flat) finish: vec3<f32>,
    @location(5) uv: vec2<f32>,
}

fn place(vertex: Vertex, instance: Instance) -> vec4<f32> {
    let local = vec4(vertex.position, 1.0);
    return vec4(dot(instance.x, local), dot(instance.y, local), dot(instance.z, local), 1.0);
}

// How much of the key light reaches a point, blurred over `blur` of the shadow map's width.
fn lit(position: vec3<f32>, blur: f32) -> f32 {
    let spot = (view.to_shadow * vec4(position, 1.0)).xyz;
    if max(abs(spot.x), abs(spot.y)) > 0.98 {
        return 1.0;
    }
    let centre = spot.xy * vec2(0.5, -0.5) + 0.5;
    var sum = 0.0;
    for (var tap = 0; tap < SHADOW_TAPS; tap++) {
        // A sunflower spiral covers a disc evenly with any number of taps.
        let angle = 2.39996 * f32(tap);
        let offset = vec2(cos(angle), sin(angle)) * sqrt(f32(tap) / f32(SHADOW_TAPS)) * blur;
        sum += textureSampleCompareLevel(shadow_map, shadow_sampler, centre + offset, min(spot.z, 0.999));
    }
    return sum / f32(SHADOW_TAPS);
}

@vertex
fn cast_shadow(vertex: Vertex, instance: Instance) -> @builtin(position) vec4<f32> {
    return view.to_shadow * place(vertex, instance);
}

@vertex
fn place_surface(vertex: Vertex, instance: Instance) -> Surface {
    let position = place(vertex, instance);
    let own = vertex.normal_and_openness.xyz;
    let normal = vec3(dot(instance.normal_x.xyz, own), dot(instance.normal_y.xyz, own), dot(instance.normal_z.xyz, own));
    let finish = vec3(instance.normal_x.w, instance.normal_y.w, instance.normal_z.w);
    let normal_and_openness = vec4(normalize(normal), vertex.normal_and_openness.w);
    return Surface(view.to_clip * position, position.xyz, normal_and_openness, instance.color * vec4(vertex.tint.rgb * vertex.tint.rgb, 1.0), finish, vertex.uv);
}

// From −1 to 1 and back, `count` times around the belly. It fades out where pixels are too coarse.
fn fibres(around: f32, count: f32, per_pixel: f32) -> f32 {
    return (4.0 * abs(fract(around * count) - 0.5) - 1.0) * saturate(1.3 - 3.0 * per_pixel * count);
}

// A bright room, as a mirror sees it: a sky, a dark horizon and a soft box around the key light.
fn surroundings(direction: vec3<f32>) -> vec3<f32> {
    let band = smoothstep(-0.35, 0.35, direction.y);
    return mix(vec3(0.1, 0.09, 0.09), vec3(0.62, 0.66, 0.74), band) + 1.3 * smoothstep(0.6, 0.92, dot(direction, view.light.xyz));
}

// A sign lies over the body, so it is lit from the eye and takes no shadow.
@fragment
fn shade_sign(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normalize(surface.normal_and_openness.xyz);
    let to_eye = normalize(view.eye.xyz - surface.position);
    let glint = pow(saturate(dot(normal, normalize(view.light.xyz + to_eye))), 30.0);
    let light = 0.15 + 0.55 * saturate(dot(normal, to_eye)) + 0.35 * saturate(dot(normal, view.light.xyz));
    return vec4(surface.color.rgb * light + 0.2 * glint, 1.0);
}

@fragment
fn shade_plain(surface: Surface) -> @location(0) vec4<f32> {
    return shade(surface, surface.color.rgb);
}

@fragment
fn shade_printed(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    // A character's feathers and hair are seen from both sides, and may have holes.
    var seen = surface;
    seen.normal_and_openness *= vec4(vec3(select(-1.0, 1.0, is_front)), 1.0);
    let texel = textureSample(print, print_sampler, vec2(surface.uv.x, 1.0 - surface.uv.y));
    let shaded = shade(seen, surface.color.rgb * texel.rgb);
    if texel.a < 0.5 {
        discard;
    }
    return shaded;
}

// Premultiplied: a faint tint, denser edge on, and streaks of reflection that slide as it turns.
@fragment
fn shade_clear(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normalize(surface.normal_and_openness.xyz);
    let to_eye = normalize(view.eye.xyz - surface.position);
    let edge = 1.0 - saturate(dot(normal, to_eye));
    let mirrored = reflect(-to_eye, normal);
    let slant = 5.0 * mirrored.x + 3.0 * mirrored.y + 14.0 * (surface.position.x + 0.6 * surface.position.y);
    let streak = smoothstep(0.55, 0.9, sin(slant)) + 0.5 * smoothstep(0.85, 0.98, sin(2.3 * slant + 1.0));
    let cover = 0.09 + 0.5 * edge * edge;
    return vec4(surface.color.rgb * cover + surface.finish.x * (0.06 * surroundings(mirrored) + 0.16 * streak), cover);
}

fn shade(surface: Surface, base: vec3<f32>) -> vec4<f32> {
    let normal = normalize(surface.normal_and_openness.xyz);
    let to_eye = normalize(view.eye.xyz - surface.position);
    let facing = saturate(dot(normal, to_eye));
    let gloss = surface.finish.x;

    // On flesh, u runs across the fibres, and v towards the tendon.
    let across = surface.uv.x;
    let per_pixel = fwidth(across);
    let grain = surface.finish.y * (0.5 * fibres(across, 11.0, per_pixel) + 0.5 * fibres(across, 29.0, per_pixel) + 0.4 * fibres(across, 67.0, per_pixel));
    let sinew = surface.finish.y * smoothstep(0.72, 0.97, surface.uv.y + 0.07 * grain);
    let color = mix(base * (1.0 + 0.24 * grain), vec3(0.79, 0.71, 0.66) * (1.0 + 0.08 * grain), sinew * sinew);

    let sun = lit(surface.position + normal * 0.009, 0.004);
    let key = saturate((dot(normal, view.light.xyz) + 0.15) / 1.15) * mix(0.25, 1.0, sun);
    let sky = mix(vec3(0.1, 0.085, 0.08), vec3(0.2, 0.22, 0.26), 0.5 + 0.5 * normal.y);
    // A light at the eye leaves each form's edge darker than its middle, which parts it from the next.
    let light = (sky + vec3(0.8, 0.76, 0.68) * key + vec3(0.19, 0.19, 0.2) * facing * facing) * (0.42 + 0.58 * sqrt(facing));
    let openness = surface.normal_and_openness.w;
    // Schlick's stand-in for a power of the cosine, which costs far less in software.
    let cosine = saturate(dot(normal, normalize(view.light.xyz + to_eye)));
    let root = cosine / (cosine + (2.0 + 7.0 * gloss) * (1.0 - cosine));
    let glint = root * root * root * root * root * root * root * root;
    let edge = (1.0 - facing) * (1.0 - facing);
    let rim = edge * edge * saturate(0.3 - dot(normal, view.light.xyz)) * vec3(0.1, 0.13, 0.18);
    let shaded = color * light * (0.08 + 0.92 * openness * openness) + 0.17 * gloss * glint * sun * (1.0 + 0.7 * grain) + rim;
    let metal = base * (0.1 + surroundings(reflect(-to_eye, normal))) * mix(0.6, 1.0, sun);
    return vec4(mix(shaded, metal, surface.color.a) + surface.finish.z * (0.1 + 1.2 * edge) * vec3(1.0, 0.62, 0.06), 1.0);
}

const GROUND_RADIUS = 2.6;

struct Ground {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec3<f32>,
}

@vertex
fn place_ground(@builtin(vertex_index) index: u32) -> Ground {
    let corner = (vec2(f32(index >> 1u), f32(index & 1u)) * 2.0 - 1.0) * GROUND_RADIUS;
    let position = vec3(corner.x, view.ground.x, corner.y);
    return Ground(view.to_clip * vec4(position, 1.0), position);
}

// A pool of light with a faint grid, which fades into the backdrop.
@fragment
fn shade_ground(ground: Ground) -> @location(0) vec4<f32> {
    let cells = ground.position.xz * view.ground.y + view.ground.zw;
    let per_pixel = fwidth(cells);
    let lines = saturate(1.0 - abs(fract(cells + 0.5) - 0.5) / per_pixel) * saturate(1.0 - 4.0 * per_pixel);
    let pool = 1.0 - smoothstep(0.0, GROUND_RADIUS, length(ground.position.xz));
    let unshadowed = mix(view.backdrop.rgb, vec3(0.105, 0.122, 0.15) * (1.0 + 0.4 * max(lines.x, lines.y)), view.backdrop.a);
    let floor = unshadowed * mix(mix(0.7, 0.36, view.backdrop.a), 1.0, lit(ground.position, 0.009));
    return vec4(mix(view.backdrop.rgb, floor, pool * pool), 1.0);
}
