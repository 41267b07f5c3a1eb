/** Tells the few Python, HIP and OpenCL files that have a kernel from the rest, before any server starts. */

export const SUFFIXES = ["py", "hip", "cl", "cu", "cuh", "c", "cc", "cpp", "cxx", "h", "hpp"];

const TRITON_KERNEL = /^[ \t]*@(?:\w+\.)*jit\b/m;
const C_KERNEL = /\b(?:__global__|__kernel|kernel\s+(?:void|__attribute__))\b/;

/** `text` is called only for a file whose name fits. */
export function hasKernel(path: string, text: () => string): boolean {
  const suffix = path.slice(path.lastIndexOf(".") + 1);
  if (suffix !== "py") return SUFFIXES.includes(suffix) && C_KERNEL.test(text());
  const python = text();
  return python.includes("triton") && TRITON_KERNEL.test(python);
}
