# The compiled code and its dependencies are plain JavaScript, so they are built once, on the builder's own
# architecture, and copied into the image for amd64 or arm64.
FROM --platform=$BUILDPLATFORM node:22-bookworm-slim AS build
WORKDIR /opt/arnes
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm ci --ignore-scripts --omit=dev --omit=optional

FROM node:22-bookworm-slim
COPY --from=build /opt/arnes/package.json /opt/arnes/
COPY --from=build /opt/arnes/node_modules /opt/arnes/node_modules
COPY --from=build /opt/arnes/dist /opt/arnes/dist
RUN ln -s /opt/arnes/dist/app/cli/main.js /usr/local/bin/arnes && install -d -o node -g node /home/arnes
# A published port does not reach a container's loopback.
ENV ARNES_HOME=/home/arnes ARNES_HTTP_HOST=0.0.0.0 NODE_ENV=production
EXPOSE 7058
USER node
WORKDIR /home/arnes
ENTRYPOINT ["arnes"]
CMD ["start"]
