// Shaded relief, for the globe and for 3D Tiles. It needs no imagery, and no sun.

/** @typedef {{relief: boolean, wireframe: boolean, borders: boolean}} Look */

const shared = `
  // From low ground at 0 to summits at 1.
  vec3 heightTint(float t) {
    vec3 tint = mix(vec3(0.47, 0.62, 0.37), vec3(0.36, 0.53, 0.31), smoothstep(0.0, 0.2, t));
    tint = mix(tint, vec3(0.66, 0.66, 0.44), smoothstep(0.2, 0.48, t));
    tint = mix(tint, vec3(0.66, 0.60, 0.54), smoothstep(0.45, 0.7, t));
    return mix(tint, vec3(0.97, 0.97, 0.98), smoothstep(0.68, 0.85, t));
  }

  // Light from the west, wherever on the globe, and from the sky. Level ground gets about 1.
  vec3 daylight(vec3 normalEC, vec3 positionEC) {
    vec3 up = normalize((czm_inverseView * vec4(positionEC, 1.0)).xyz);
    vec3 east = normalize(vec3(-up.y, up.x, 0.0) + vec3(0.0, 1e-6, 0.0));
    vec3 normal = czm_inverseViewRotation * normalEC;
    float sun = max(dot(normal, -0.72 * east + 0.2 * cross(up, east) + 0.66 * up), 0.0);
    return sun * vec3(0.86, 0.80, 0.68) + (0.6 + 0.4 * dot(normal, up)) * vec3(0.42, 0.47, 0.55);
  }

  vec3 faceNormal(vec3 positionEC) {
    return normalize(cross(dFdx(positionEC), dFdy(positionEC)));
  }
`;

/**
 * Sets the globe's material. Over imagery it only darkens the shaded slopes.
 * @param {import("cesium").Globe} globe @param {number[]} heights @param {boolean} hasImagery
 * @returns {(look: Look) => void}
 */
export function shadeGlobe(globe, [lowest, highest], hasImagery) {
  const { hasVertexNormals, hasWaterMask } = globe.terrainProvider;
  // CesiumJS drops a material that so much as names the normal of a terrain without any.
  const common = hasVertexNormals ? shared : shared.replaceAll("normalEC", "facing");
  const source = `${common}
    czm_material czm_getMaterial(czm_materialInput ground) {
      vec3 position = -ground.positionToEyeEC;
      vec3 light = daylight(${hasVertexNormals ? "ground.normalEC" : "faceNormal(position)"}, position);
      float height = ground.height;
      vec3 land = lowest < -200.0 && height < 0.0
          ? mix(vec3(0.55, 0.72, 0.82), vec3(0.16, 0.30, 0.52), sqrt(min(height / lowest, 1.0)))
          : heightTint((height - shore) / (highest - shore));
      vec4 colour = relief * (overImagery > 0.5 ? vec4(0.0, 0.0, 0.05, max(1.0 - light.g, 0.0))
                                               : vec4(land * light, 1.0));
      float water = ${hasWaterMask ? "smoothstep(0.3, 0.7, ground.waterMask)" : "0.0"};
      colour = mix(colour, vec4(0.20, 0.42, 0.62, 1.0 - 0.6 * overImagery), water);
      float far = length(position) / max(9.0 * czm_eyeHeight, 30000.0);
      float haze = relief * (1.0 - overImagery) * (1.0 - exp(-far * far));
      colour.rgb = mix(colour.rgb, czm_backgroundColor.rgb, haze);

      vec2 inside = min(ground.st, 1.0 - ground.st) / max(fwidth(ground.st), 1e-9);
      colour = mix(colour, vec4(1.0, 0.1, 0.6, 1.0), borders * step(min(inside.x, inside.y), 1.0));

      czm_material material = czm_getDefaultMaterial(ground);
      material.diffuse = colour.rgb;
      material.alpha = colour.a;
      return material;
    }`;
  const shore = lowest < -200 && highest > 0 ? 0 : lowest;
  const range = { lowest, shore, highest: Math.max(highest, shore + 1) };
  const uniforms = { ...range, overImagery: Number(hasImagery), relief: 1, borders: 0 };
  const material = new Cesium.Material({ fabric: { source, uniforms } });
  globe.material = material;
  return (look) => {
    material.uniforms.relief = Number(look.relief);
    material.uniforms.borders = Number(look.borders);
    // CesiumJS has no public switch for this; its own inspector sets the same one.
    /** @type {any} */ (globe)._surface.tileProvider._debug.wireframe = look.wireframe;
  };
}

/**
 * Lights a tileset, and tints it by height unless it has colours of its own.
 * @param {import("cesium").Scene} scene @param {import("cesium").Cesium3DTileset} tileset
 * @returns {(look: Look) => void}
 */
export function shadeTileset(scene, tileset) {
  const { UniformType, Cartesian3, Cartesian4, Matrix4 } = Cesium;
  /** @type {number[] | undefined} */
  const heights = tileset.asset.extras?.tint;
  const [lowest, highest] = heights ?? [0, 1];
  const shader = new Cesium.CustomShader({
    lightingModel: Cesium.LightingModel.UNLIT,
    uniforms: {
      relief: { type: UniformType.FLOAT, value: 1 },
      base: { type: UniformType.VEC4, value: new Cartesian4() },
    },
    fragmentShaderText: `${shared}
      void fragmentMain(FragmentInput fsInput, inout czm_modelMaterial material) {
        vec3 position = fsInput.attributes.positionEC;
        vec3 normal = normalize(fsInput.attributes.normalEC);
        if (dot(faceNormal(position), normal) < 0.0) normal = -normal;
        vec3 tint = pow(heightTint(dot(base, vec4(position, 1.0))), vec3(2.2));
        vec3 light = pow(daylight(normal, position), vec3(2.2));
        material.diffuse = mix(material.diffuse, ${heights ? "tint" : "material.diffuse"} * light, relief);
      }`,
  });
  tileset.customShader = shader;

  // Heights are measured from a level plane in eye space, since floats cannot hold them in ECEF.
  scene.preRender.addEventListener(() => {
    const toEye = Matrix4.multiply(tileset.modelMatrix, tileset.root.transform, new Matrix4());
    Matrix4.multiply(scene.camera.viewMatrix, toEye, toEye);
    const up = Matrix4.multiplyByPointAsVector(toEye, Cartesian3.UNIT_Z, new Cartesian3());
    const offset = -Cartesian3.dot(up, Matrix4.getTranslation(toEye, new Cartesian3())) - lowest;
    const plane = new Cartesian4(up.x, up.y, up.z, offset);
    shader.setUniform("base", Cartesian4.divideByScalar(plane, Math.max(highest - lowest, 1), plane));
  });
  return (look) => {
    shader.setUniform("relief", Number(look.relief));
    tileset.debugWireframe = look.wireframe;
    tileset.debugShowBoundingVolume = look.borders;
  };
}
