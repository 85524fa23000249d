import { SetupError } from '../../runtime/errors.js';
import { EXIT, type Exit } from '../exit.js';
import { number } from '../output/text.js';
import type { Session } from '../session.js';
import { isWanted, type ListFlags, type Listing, select } from './listing.js';

export async function get<N, F>(
  session: Session,
  listing: Listing<N, F>,
  words: readonly string[],
  flags: F & ListFlags,
): Promise<Exit> {
  const { api, selection, wanted } = await select(session, listing, words, flags);
  const read = await listing.read(api, selection, wanted.length > 0 ? undefined : flags.limit);
  const matching = read.items.filter((item) => isWanted(wanted, item));
  const items = matching.slice(0, flags.limit);
  const totalCount = wanted.length > 0 ? matching.length : read.totalCount;
  const missing = wanted.filter(({ is, exists }) => !matching.some(is) && !(listing.holdsOnlyFaults && exists));
  const where = listing.namespaced && selection.namespaces ? ` in namespace ${api.namespace}` : '';

  await session.answer({ items, totalCount, synced: read.synced, visibility: read.visibility }, () => {
    session.rows({ columns: listing.columns, heading: flags.headers }, items);
    if (items.length < totalCount)
      session.note(`These are the first ${number(items.length)} of ${number(totalCount)}.`);
    if (totalCount === 0 && missing.length === 0 && read.visibility !== 'NONE')
      session.note(`No ${listing.plural} found${where}.${where && words.length === 0 ? ' -A looks in all.' : ''}`);
  });
  session.noteHidden(read.visibility, listing.plural);
  for (const note of read.notes ?? []) session.note(note);
  const unverified = listing.holdsOnlyFaults ? ', nor is it the TYPE/NAME of an object there' : '';
  const failures = missing.map(({ word }) =>
    session.fail(new SetupError(`${word} is not among the ${listing.plural}${where}${unverified}`)),
  );
  if (read.visibility === 'NONE') return failures[0] ?? EXIT.incomplete;
  return (await session.vouch(read.synced)) || (failures[0] ?? EXIT.ok);
}
