.amdgpu_metadata
amdhsa.version: &version [1, 2]
amdhsa.kernels:
  - .name: !str true
    .args: [{ .size: 8, .offset: 0 }, *version]
.end_amdgpu_metadata

.amdgpu_pal_metadata
amdpal.pipelines:
  - .registers: { 0x2c0a (RSRC1): 0x40 }
.end_amdgpu_pal_metadata
