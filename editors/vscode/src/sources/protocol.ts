/** The server's requests about source files, and the messages to and from the table of builds. */

/** Its line counts from 0. */
export interface IrOfLine {
  uri: string;
  line: number;
  hasAccess: boolean;
}

export interface BuildChoice {
  uri: string;
  label: string;
  figures: string;
  standing: string;
  isPicked: boolean;
}

/** `uri` is that of the build's IR. */
export interface BuiltKernel {
  uri: string;
  function: string;
}

export interface KernelRow extends BuiltKernel {
  name: string;
  build: string;
  gpu: string | null;
  differences: string;
  vgprs: number | null;
  sgprs: number | null;
  spilled: number | null;
  lds: number | null;
  occupancy: number | null;
  limitedBy: string | null;
  caveat: string | null;
}

export interface Kernels {
  rows: KernelRow[];
  remarks: string[];
}

/** Counts of machine instructions. */
export type Mix = Record<"matrix" | "vector" | "scalar" | "lds" | "memory" | "waits" | "spills", number>;

export interface BuildComparison {
  labels: [string, string];
  totals: [Mix, Mix];
  lines: { line: number; text: string; mixes: [Mix, Mix]; accesses: [string[], string[]] }[];
}

export type ToKernels =
  | { kind: "kernels"; kernels: Kernels; file: string }
  | { kind: "comparison"; comparison: BuildComparison }
  | { kind: "notice"; text: string };

export type FromKernels =
  | "ready"
  | { kind: "compare"; builds: BuiltKernel[] }
  | { kind: "open"; uri: string }
  | { kind: "reveal"; line: number };
