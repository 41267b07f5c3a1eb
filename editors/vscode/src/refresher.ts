const QUIET_MS = 120;

/** Runs a task once a burst of events is over. The task can ask whether a newer run has overtaken it. */
export class Refresher {
  private timer?: NodeJS.Timeout;
  private generation = 0;

  constructor(private readonly task: (isStale: () => boolean) => Promise<void>) {}

  readonly schedule = (): void => {
    this.dispose();
    const { generation } = this;
    this.timer = setTimeout(() => void this.task(() => generation !== this.generation), QUIET_MS);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.generation += 1;
  }
}
