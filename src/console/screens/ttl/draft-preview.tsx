import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { messageOf } from '../../api/request.js';
import { Card } from '../../ui/layout.js';
import { Notice } from '../../ui/states.js';
import { Deletes } from '../policy-cache/deletes.js';
import { objectsIn } from '../policy-cache/pasted-manifests.js';

interface Pasted {
  readonly round: number;
  readonly drafts: readonly unknown[];
  readonly error?: string;
}

export function DraftPreview(): ReactNode {
  const [{ round, drafts, error }, setPasted] = useState<Pasted>({ round: 0, drafts: [] });
  const submit = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const { value } = event.currentTarget.elements.namedItem('draft') as HTMLTextAreaElement;
    try {
      setPasted({ round: round + 1, drafts: objectsIn(value) });
    } catch (failure) {
      setPasted({ round, drafts: [], error: messageOf(failure) });
    }
  };
  return (
    <Card title="What would this policy delete?">
      <form className="stack" onSubmit={submit}>
        <label className="field">
          A deleting or cleanup policy, in YAML or JSON. It is not stored.
          <textarea name="draft" rows={5} required spellCheck={false} />
        </label>
        <div className="fields">
          <button>Preview</button>
        </div>
      </form>
      {error !== undefined && <Notice tone="bad">{error}</Notice>}
      {drafts.map((policyManifest, index) => (
        <Deletes key={`${round} ${index}`} input={{ policyManifest }} />
      ))}
    </Card>
  );
}
