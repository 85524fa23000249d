import { type ReactNode, use } from 'react';
import { pageOf } from '../api/session.js';
import { useAnswer } from '../api/use-loaded.js';
import { ClusterNamesDocument } from '../operations.generated.js';
import { ClusterNameContext } from './place.js';
import { hrefOf, useRoute } from './route.js';

/** The switcher cuts a longer name off, and names from one cloud differ only at their ends. */
const LONGEST_SHOWN = 15;

/** Each cluster is a page of its own, so nothing on this one goes along: no answer, filter, dialog or token. */
export function ClusterSwitcher(): ReactNode {
  const own = use(ClusterNameContext) ?? '';
  const { screen } = useRoute();
  const { data } = useAnswer(ClusterNamesDocument, {}, { everyMs: 60_000 });
  return (
    <>
      <select
        className="switcher"
        aria-label="Cluster"
        value={own}
        onChange={({ target }) =>
          location.assign(`${pageOf(target.value)}/${hrefOf(screen === 'fleet' ? '' : screen)}`)
        }
      >
        {(data?.clusters ?? [{ name: own }]).map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      {own.length > LONGEST_SHOWN && <p className="whole-name small muted wraps">{own}</p>}
    </>
  );
}
