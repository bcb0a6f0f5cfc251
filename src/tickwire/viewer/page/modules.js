// Imports one of the page's modules where no server can supply them: in a notebook or an export.
function importFrom(sources, entry) {
  const urls = {};
  const urlOf = (name) => {
    if (!urls[name]) {
      const linked = sources[name].replace(
        /from "\.\/(\w+\.js)"/g,
        (_, it) => `from "${urlOf(it)}"`,
      );
      urls[name] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
    }
    return urls[name];
  };
  return import(urlOf(entry));
}
