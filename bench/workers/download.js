// One unpaged GET of every Pod, with the bytes thrown away.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { finish, measure } from './meter.js';

const [server, caFile, token] = process.argv.slice(2);
let bytes = 0;
const figures = await measure(async () => {
  const options = {
    ca: readFileSync(caFile),
    headers: { authorization: `Bearer ${token}`, accept: 'application/json' },
  };
  const [response] = await once(https.get(`${server}/api/v1/pods`, options), 'response');
  if (response.statusCode !== 200) throw new Error(`the list was answered with ${response.statusCode}`);
  for await (const chunk of response) bytes += chunk.length;
});
finish({ ...figures, bytes });
