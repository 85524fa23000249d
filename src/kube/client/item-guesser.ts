import { Carry, type ListSplitter } from './framing.js';

/** How a built-in type's next item begins. An object nested in an item can begin this way too. */
const NEXT_ITEM = Buffer.from(',{"metadata":');
const LONGEST_GUESS = 2 ** 17;
const NOTHING = Buffer.alloc(0);

export interface ItemVisitor {
  readonly visit: (item: Buffer) => void;
  /** Replaces `visit` if it returns true, which it may do only when the bytes are exactly one object. */
  readonly tryGuess?: ((bytes: Buffer) => boolean) | undefined;
  /** Nothing more is read until what this gives has resolved. */
  readonly pace?: () => Promise<void> | undefined;
}

/**
 * Spares a `ListSplitter` the items that a visitor checks byte by byte anyway. It guesses that an item ends where the next
 * seems to begin, which a native search finds quickly. Whatever the visitor declines goes through the splitter.
 */
export class ItemGuesser {
  /** From the comma before an item, so far unseen by the splitter. */
  readonly #guess = new Carry();

  constructor(
    private readonly splitter: ListSplitter,
    private readonly visitor: ItemVisitor,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    let isGuessing = this.#guess.size > 0;
    let cut = this.visitor.tryGuess ? chunk.indexOf(NEXT_ITEM) : -1;
    for (; cut !== -1; cut = chunk.indexOf(NEXT_ITEM, cut + NEXT_ITEM.length)) {
      const bytes = this.#guess.finish(chunk.subarray(start, cut));
      if (!isGuessing || !this.visitor.tryGuess?.(bytes.subarray(1))) this.#split(bytes);
      isGuessing = this.splitter.isBetweenItems;
      start = cut;
    }
    const rest = chunk.subarray(start);
    if (isGuessing && this.#guess.size + rest.length <= LONGEST_GUESS) this.#guess.keep(rest);
    else this.#split(this.#guess.finish(rest));
  }

  end(): void {
    this.#split(this.#guess.finish(NOTHING));
  }

  #split(bytes: Buffer): void {
    for (const item of this.splitter.push(bytes)) this.visitor.visit(item);
  }
}
