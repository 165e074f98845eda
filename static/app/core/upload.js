// Like `fetch`, which cannot tell how much of a body has been sent.

/** `onprogress` gets the share that has been sent, from 0 to 1. The reply must be one that has a body. */
export function upload(address, { method, body, headers, signal, onprogress }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const sending = new XMLHttpRequest();
    sending.open(method, address);
    for (const header of Object.entries(headers)) sending.setRequestHeader(...header);
    sending.upload.onprogress = ({ loaded, total }) => onprogress(total ? loaded / total : 0);
    sending.onerror = sending.onabort = reject;
    sending.onload = () => {
      const type = sending.getResponseHeader("Content-Type") ?? "";
      resolve(new Response(sending.response, { status: sending.status, headers: { "Content-Type": type } }));
    };
    signal?.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}
