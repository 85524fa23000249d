import { type DocumentNode, GraphQLError, parse, type Source, visit } from 'graphql';
import type { YogaServerOptions } from 'graphql-yoga';
import { LRUCache } from 'lru-cache';
import { codedError } from '../../resolvers/common/errors.js';

/** Validation compares every two fields that share a name, so their number needs a bound of its own. */
const MAX_REPEATS_OF_A_FIELD = 200;
/** A comment is no token, and costs as much as one. */
const MAX_LINES = 10_000;
/** graphql-js finds an error's line by reading the text up to it, so the errors of a larger document say no line. */
const LOCATED = { characters: 20_000, lines: 1000 };
const CACHE_BYTES = 48 * 2 ** 20;

/** A 400 where the GraphQL-over-HTTP media type asks for one, as for a document that does not parse. */
export const tooLarge = (message: string): GraphQLError =>
  codedError('TOO_LARGE', message, { http: { status: 400, spec: true } });

const sizes = new WeakMap<DocumentNode, number>();

/** Generously, what a parsed document takes in the heap, with its errors or its compiled form. */
export const bytesOfDocument = (document: DocumentNode): number => sizes.get(document) ?? 1;

/** Counting stops past `MAX_LINES`. */
function countLines(text: string): number {
  const ends = /\r\n?|\n/g;
  let lines = 1;
  while (lines <= MAX_LINES && ends.test(text)) lines++;
  return lines;
}

export function parseWithin(source: string | Source, maxTokens: number): DocumentNode {
  const text = typeof source === 'string' ? source : source.body;
  const lines = countLines(text);
  if (lines > MAX_LINES) throw tooLarge(`The document has more than ${MAX_LINES} lines.`);
  try {
    const noLocation = text.length > LOCATED.characters || lines > LOCATED.lines;
    const document = parse(text, { maxLexicalTokens: maxTokens, noLocation });
    const repeats = new Map<string, number>();
    visit(document, {
      Field({ alias, name }) {
        const key = (alias ?? name).value;
        repeats.set(key, (repeats.get(key) ?? 0) + 1);
        if ((repeats.get(key) ?? 0) > MAX_REPEATS_OF_A_FIELD)
          throw tooLarge(`The document selects "${key}" more than ${MAX_REPEATS_OF_A_FIELD} times.`);
      },
    });
    sizes.set(document, 20_000 + 100 * Math.min(text.length, LOCATED.characters) + 4 * text.length);
    return document;
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge('The document is nested too deeply.');
    const isTooLong = error instanceof GraphQLError && error.message.includes(`${maxTokens} tokens`);
    throw isTooLong ? tooLarge(`The document has more than ${maxTokens} tokens.`) : error;
  }
}

/** Yoga's own counts documents, whatever their size. A document that does not parse is not remembered at all. */
export function documentCaches(): YogaServerOptions<object, object>['parserAndValidationCache'] {
  return {
    documentCache: new LRUCache<string, DocumentNode>({ maxSize: CACHE_BYTES, sizeCalculation: bytesOfDocument }),
    errorCache: { get: () => undefined, set: () => undefined },
  };
}
