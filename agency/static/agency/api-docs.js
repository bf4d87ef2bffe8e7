const docs = document.getElementById("docs");
// With a validator's address, the page would send the schema's address to another site.
SwaggerUIBundle({ domNode: docs, url: docs.dataset.schema, validatorUrl: null, docExpansion: "none" });
