import { annotationsOf } from '../../kube/object.js';
import type { JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';

/** Starts the name of each request that kygraph files itself. */
export const OWN_REQUEST_PREFIX = 'ur-kygraph-';

/** What kygraph knew when it filed a request. It travels in annotations, which Kyverno ignores. */
export interface RequestAnnotations {
  /** How many requests in a row, each set off by a write of the one before, led to this one. */
  readonly depth: number;
  /** None of the output is expected to exist. */
  readonly outputIsNew: boolean;
  /** A synchronised rule may take over an unlabelled object of its output's name. */
  readonly takesOver: boolean;
  /** The work may have been done already, so a mutation is made only if making it twice does no more than once. */
  readonly mayBeRepeat: boolean;
  /** The `eventId` of what set a mutation off, or empty. */
  readonly event: string;
  /** Types, as `apiVersion/Kind` with commas between, in which an edited rule lets go of what it no longer asks for. */
  readonly releases: string;
}

export const NO_REQUEST_ANNOTATIONS: RequestAnnotations = {
  depth: 0,
  outputIsNew: false,
  takesOver: false,
  mayBeRepeat: false,
  event: '',
  releases: '',
};

/** The trigger's progress entry as JSON, or `null` for none. A crash may have kept it from reaching its page. */
export const ENTRY_ANNOTATION = 'kygraph.dev/trigger-progress';

const DEPTH = 'kygraph.dev/depth';
const OUTPUT_IS_NEW = 'kygraph.dev/output-is-new';
const TAKES_OVER = 'kygraph.dev/takes-over';
const EVENT = 'kygraph.dev/event';
const RELEASES = 'kygraph.dev/releases';
const MAY_BE_REPEAT = 'kygraph.dev/may-be-repeat';

export function annotationsFor({
  depth,
  outputIsNew,
  takesOver,
  mayBeRepeat,
  event,
  releases,
}: RequestAnnotations): Record<string, string> {
  const all = {
    [DEPTH]: depth,
    [OUTPUT_IS_NEW]: outputIsNew,
    [TAKES_OVER]: takesOver,
    [MAY_BE_REPEAT]: mayBeRepeat,
    [EVENT]: event,
    [RELEASES]: releases,
  };
  return Object.fromEntries(Object.entries(all).flatMap(([key, value]) => (value ? [[key, String(value)]] : [])));
}

/** Undefined for a request that someone else filed. */
export function requestAnnotationsOf(request: JsonRecord): RequestAnnotations | undefined {
  if (!textAt(request, 'metadata', 'name').startsWith(OWN_REQUEST_PREFIX)) return undefined;
  const annotations = annotationsOf(request);
  return {
    depth: Number(annotations[DEPTH]) || 0,
    outputIsNew: annotations[OUTPUT_IS_NEW] === 'true',
    takesOver: annotations[TAKES_OVER] === 'true',
    mayBeRepeat: annotations[MAY_BE_REPEAT] === 'true',
    event: textAt(annotations, EVENT),
    releases: textAt(annotations, RELEASES),
  };
}
