"""Hot reload: what has changed in the files of a scene is changed in the running world."""
