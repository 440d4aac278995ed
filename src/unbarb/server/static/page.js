const comment = document.getElementById("comment");
const key = document.getElementById("key");
const box = Unbarb.attach(comment, { apiKey: () => key.value });

comment.addEventListener("unbarb:error", (event) => {
  if (event.detail.status === 401) document.getElementById("key-row").hidden = false;
});
key.addEventListener("input", box.check);
