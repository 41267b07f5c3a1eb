/** The rows of the target picker. */
import type { Target, TargetChoice } from "./protocol";

export interface TargetItem {
  label: string;
  description?: string;
  /** A heading has none. */
  choice?: TargetChoice;
}

export function targetItems(target: Target): TargetItem[] {
  const rowsOf = (name: string): TargetItem[] => {
    const waveSizes = target.processors.find((each) => each.name === name)?.waveSizes ?? [];
    return waveSizes.map((waveSize) => ({
      label: `${name}, wave${waveSize}`,
      description: name === target.cpu && waveSize === target.waveSize ? "current" : undefined,
      choice: { mcpu: name, waveSize },
    }));
  };
  const section = (label: string, rows: TargetItem[]) => (rows.length ? [{ label }, ...rows] : []);
  const named = new Set(target.runLineCpus);
  const others = target.processors.map(({ name }) => name).filter((name) => !named.has(name));
  // A row with the current GPU belongs at the top, where its other wave size is one key away.
  others.sort((first, second) => Number(second === target.cpu) - Number(first === target.cpu));
  const automatic = {
    label: "Automatic",
    description: "let the file and the settings decide",
    choice: { mcpu: null, waveSize: null },
  };
  return [
    ...section("RUN lines", [...named].flatMap(rowsOf)),
    ...section("", target.isChosen ? [automatic] : []),
    ...section(named.size ? "Other GPUs" : "GPUs", others.flatMap(rowsOf)),
  ];
}
