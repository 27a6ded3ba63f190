// Uploads a file with tus-js-client's own retries, and prints its address: FILE ENDPOINT AUTHORIZATION
const fs = require("node:fs");
const tus = require("tus-js-client");

const [file, endpoint, authorization] = process.argv.slice(2);
const upload = new tus.Upload(fs.readFileSync(file), {
  endpoint,
  headers: { Authorization: authorization },
  onSuccess: () => console.log(upload.url),
  onError: (error) => {
    console.error(error.message);
    process.exit(1);
  },
});
upload.start();
