/** The places in PAL's metadata that both its writer and its reader must know. */
import type { ShaderStage } from "../target/program.ts";

/** From version 3 on: the names of the bits of `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`, from the lowest. */
export const PIXEL_INPUT_FIELDS = [
  ".persp_sample_ena",
  ".persp_center_ena",
  ".persp_centroid_ena",
  ".persp_pull_model_ena",
  ".linear_sample_ena",
  ".linear_center_ena",
  ".linear_centroid_ena",
  ".line_stipple_tex_ena",
  ".pos_x_float_ena",
  ".pos_y_float_ena",
  ".pos_z_float_ena",
  ".pos_w_float_ena",
  ".front_face_ena",
  ".ancillary_ena",
  ".sample_coverage_ena",
  ".pos_fixed_pt_ena",
];

/** Before version 3: the word address and the bit that say a stage has 32 lanes. */
export const WAVE32_BITS: Partial<Record<ShaderStage, readonly [number, number]>> = {
  hs: [0xa2d5, 21],
  gs: [0xa2d5, 22],
  vs: [0xa2d5, 23],
  ps: [0xa1b6, 15],
  cs: [0x2e00, 15],
};
