/* libclc has no image functions for AMD GPUs. So that darktable's kernels can be compiled (they are never run), an
 * image here is an array of texels behind its extent, and a read takes the texel that a coordinate falls in. */

typedef struct {
  int4 extent;
  float4 texel[];
} skerry_picture;

#define image2d_t __global skerry_picture *
#define image3d_t __global skerry_picture *
#define sampler_t uint
#define __read_only
#define __write_only
#define read_only
#define write_only

#define SKERRY_HELPER static inline __attribute__((always_inline, overloadable))

SKERRY_HELPER __global float4 *skerry_texel(image2d_t picture, int2 at) {
  int2 inside = clamp(at, (int2)(0), picture->extent.xy - 1);
  return &picture->texel[inside.x + picture->extent.x * inside.y];
}
SKERRY_HELPER __global float4 *skerry_texel(image3d_t picture, int4 at) {
  int layer = clamp(at.z, 0, picture->extent.z - 1);
  return skerry_texel(picture, at.xy) + layer * picture->extent.x * picture->extent.y;
}
SKERRY_HELPER __global float4 *skerry_texel(image2d_t picture, float2 at) {
  return skerry_texel(picture, convert_int2(floor(at)));
}
SKERRY_HELPER __global float4 *skerry_texel(image3d_t picture, float4 at) {
  return skerry_texel(picture, convert_int4(floor(at)));
}

SKERRY_HELPER int get_image_width(image2d_t picture) { return picture->extent.x; }
SKERRY_HELPER int get_image_height(image2d_t picture) { return picture->extent.y; }
SKERRY_HELPER void write_imagef(image2d_t picture, int2 at, float4 colour) {
  picture->texel[at.x + picture->extent.x * at.y] = colour;
}
SKERRY_HELPER void write_imageui(image2d_t picture, int2 at, uint4 colour) {
  write_imagef(picture, at, as_float4(colour));
}

#define read_imagef(picture, sampler, ...) (*skerry_texel(picture, __VA_ARGS__))
#define read_imagei(...) as_int4(read_imagef(__VA_ARGS__))
#define read_imageui(...) as_uint4(read_imagef(__VA_ARGS__))
