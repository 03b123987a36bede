// Plays an exported file with three.js, and prints what it saw as JSON:
//   node play.js FILE TIME...
// `issues` are the Khronos validator's errors and warnings. `frames` has, for each time, every node's
// world position and scale, and its first morph weight and its deformed bounds if it has any.
// The node `Skin` has all its vertices. The environment's CLIP picks a clip by its index.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { AnimationMixer, Box3, Group, LoopOnce, Vector3 } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// The loader expects a browser. Pictures are not needed here.
globalThis.self = globalThis;
globalThis.ProgressEvent = class {};
globalThis.createImageBitmap = async () => ({});

const [file, ...times] = process.argv.slice(2);
const bytes = new Uint8Array(readFileSync(file));
const root = new Group();
let clips;
let issues = [];
let indices;
if (file.endsWith(".bvh")) {
  const { skeleton, clip } = new BVHLoader().parse(new TextDecoder().decode(bytes));
  skeleton.bones.forEach((bone) => (bone.userData.name = bone.name));
  root.add(skeleton.bones[0]);
  clips = [clip];
} else {
  const report = await validator.validateBytes(bytes, { maxIssues: 0 });
  issues = report.issues.messages.filter((issue) => issue.severity < 2);
  const { scene, animations, parser } = await new GLTFLoader().parseAsync(bytes.buffer, "");
  root.add(scene);
  clips = animations;
  indices = parser.associations;
}

const mixer = new AnimationMixer(root);
const frames = times.map((time) => {
  const action = mixer.clipAction(clips[process.env.CLIP ?? 0]).reset().setLoop(LoopOnce).play();
  action.clampWhenFinished = true;
  mixer.setTime(Number(time));
  root.updateMatrixWorld(true);
  const nodes = {};
  root.traverse((node) => {
    const seen = { at: node.getWorldPosition(new Vector3()).toArray(), scale: node.scale.toArray() };
    seen.up = new Vector3(0, 1, 0).transformDirection(node.matrixWorld).toArray();
    if (node.userData.name === "Skin") {
      // A mesh of several primitives is a group of meshes.
      seen.vertices = (node.isMesh ? [node] : node.children).flatMap((mesh) =>
        Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
          mesh.localToWorld(mesh.getVertexPosition(index, new Vector3())).toArray(),
        ),
      );
    } else if (node.morphTargetDictionary?.contraction !== undefined) {
      seen.contraction = node.morphTargetInfluences[node.morphTargetDictionary.contraction];
    } else if (node.morphTargetInfluences) {
      const { min, max } = new Box3().setFromObject(node, true);
      seen.bounds = [min.toArray(), max.toArray()];
    }
    nodes[node.isBone ? `bone ${node.userData.name ?? `joint_${indices?.get(node)?.nodes}`}` : (node.userData.name ?? "")] = seen;
  });
  return nodes;
});
console.log(JSON.stringify({ issues, clips: clips.map((clip) => [clip.name, clip.duration]), frames }));
