declare module "gltf-validator";
declare module "@here/quantized-mesh-decoder";
