FROM node:24-alpine AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts

# Node alone, without npm or Yarn.
FROM alpine:3
RUN apk add --no-cache libstdc++
COPY --from=build /usr/local/bin/node /usr/local/bin/node
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY examples/operations examples/operations
RUN install -d -o 65532 /var/lib/kygraph
ENV XDG_STATE_HOME=/var/lib
USER 65532:65532
EXPOSE 4000
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve", "--host", "::", "--auth", "token"]
