from hookline import Pack

pack = Pack(lambda project_dir, options: None)
