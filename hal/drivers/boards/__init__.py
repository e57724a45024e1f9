"""The boards. `hal.config.schema` lists the name by which a robot file asks for each."""
