import { createClient as createSseClient } from 'graphql-sse';
import { createClient as createSocketClient } from 'graphql-ws';
import WebSocket from 'ws';
import { LoopDocument } from './operations.generated.js';

/** A subscriber that keeps a copy of the list, as the API's contract describes. */
function mirror(transport, document, variables) {
  const state = { batches: [], events: [], nodes: new Map(), synced: false, errors: [], violations: [], ended: false };
  const close = transport.subscribe(
    { query: String(document), variables },
    {
      next({ data, errors }) {
        if (errors) state.errors.push(...errors);
        if (!data) return;
        const [batch] = Object.values(data);
        state.batches.push(batch);
        if (batch.reset) state.nodes.clear();
        for (const event of batch.events) {
          const { type, node } = event;
          const id = node.id ?? [node.resource?.uid, node.policyKind, node.policyName, node.rule].join();
          if (variables?.snapshot !== false && state.nodes.has(id) === (type === 'ADDED')) state.violations.push(event);
          if (type === 'ADDED' || type === 'MODIFIED') state.nodes.set(id, node);
          else state.nodes.delete(id);
          state.events.push(event);
        }
        state.synced = batch.synced;
      },
      error(error) {
        state.errors.push(...[error].flat());
        state.ended = true;
      },
      complete: () => (state.ended = true),
    },
  );
  const nameOf = (node) => node.resource?.name ?? node.name;
  return Object.assign(state, {
    close,
    names: () => [...state.nodes.values()].map(nameOf).sort(),
    /** The types of the events about one node, in order. */
    history: (name) => state.events.filter(({ node }) => nameOf(node) === name).map(({ type }) => type),
    last: (name) => state.events.findLast(({ node }) => nameOf(node) === name),
  });
}

/** The clients that users have: fetch, graphql-ws and graphql-sse. */
export function clientFor(url, token?) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const transports = {
    ws: createSocketClient({
      url: `${url.replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: headers,
      retryAttempts: 0,
    }),
    sse: createSseClient({ url: `${url}/graphql`, headers, retryAttempts: 0 }),
  };
  async function send(document, variables?) {
    const response = await fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify({ query: String(document), variables }),
    });
    return { status: response.status, ...(await response.json()) };
  }
  async function query(document, variables?) {
    const { data, errors } = await send(document, variables);
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }
  const field = async (document, variables?) => Object.values(await query(document, variables))[0];
  return {
    transports,
    send,
    query,
    /** The one root field of an operation. */
    field,
    /** Every node of a list, page by page. */
    async all(document, variables = {}) {
      const nodes = [];
      for (let after = null, more = true; more;) {
        const page = await field(document, { first: 500, ...variables, after });
        nodes.push(...page.nodes);
        ({ endCursor: after, hasNextPage: more } = page.pageInfo);
      }
      return nodes;
    },
    /** The result for the first ID of a mutation. */
    mutate: async (document, input) => (await field(document, { input })).results[0],
    errorCode: async (document, variables?) => (await send(document, variables)).errors?.[0].extensions.code,
    loop: (id) => field(LoopDocument, { id }),
    subscribe: (document, variables?, transport = 'ws') => mirror(transports[transport], document, variables),
    close() {
      transports.ws.dispose().catch(() => undefined);
      transports.sse.dispose();
    },
  };
}
