import { codedError } from '../../resolvers/common/errors.js';
import { Tally } from '../../runtime/tally.js';

export type Release = () => void;

/** So much of something for all callers. None may hold more than is free, so whatever one takes, some is left for the next. */
export class Quota {
  readonly #held = new Tally();

  constructor(
    private readonly limit: number,
    private readonly refusals: { readonly all: string; readonly own: string },
  ) {}

  get total(): number {
    return this.#held.total;
  }

  /** Throws a coded error if there is no room. The empty owner, who is everyone when authentication is off, may have it all. */
  check(owner: string, amount: number): void {
    const free = this.limit - this.#held.total;
    if (amount > free) throw codedError('RATE_LIMITED', this.refusals.all);
    if (owner !== '' && this.#held.of(owner) + amount > free) throw codedError('RATE_LIMITED', this.refusals.own);
  }

  /** As `check`. Releasing twice does no harm. */
  hold(owner: string, amount: number): Release {
    this.check(owner, amount);
    this.#held.add(owner, amount);
    return () => {
      this.#held.add(owner, -amount);
      amount = 0;
    };
  }
}
