# The `needs:` of a chapter whose file in chapters/ has none. Plans and prefetch read nothing else.
# Each entry holds for every model that its parameters name.
#
# models     parameters that name models. `endpoint` may serve those of `model` and `models`
# reads      weights (the default), embeddings or tokenizer
# stays      it stays loaded, with its states, while the other entries' models come and go
# when       false if the chapter stops before it loads the model
# samples    states in one layer, which a cell copies into memory
# states     states held at once, over all layers. A run is refused for want of disk: err low
# memory     bytes of another copy of the model, for which its own weights can be set aside
# replies    requests if the model is served, and generations if it is local
# tokens     tokens run through the model
# training   steps of all the probes that are trained, times the features that they read
#
# From `reads` on, apart from `stays`, these are coarse Jinja expressions. They may use the
# parameters, len, min and max, the facts in models.yml as in m.layers, and the figures above them.

- models: [model, models]
