import type { ReactNode } from 'react';
import type { Visibility } from '../operations.generated.js';
import { Empty, Notice } from './states.js';

/** Above an answer that is shown. `what` is a plural, such as "policies". */
export function PartlyHidden({ visibility, what }: { visibility: Visibility; what: string }): ReactNode {
  return (
    visibility !== 'FULL' && (
      <Notice tone="info">
        <strong>Some may be hidden.</strong> You see only the {what} that your rights cover.
      </Notice>
    )
  );
}

/** In place of an answer whose visibility is NONE, which must not pass for an empty one. */
export function Hidden({ what }: { what: string }): ReactNode {
  return (
    <Empty title="Hidden from you">You may not see {what} here, so this does not tell whether there are any.</Empty>
  );
}
