-- The workspace's stored format. One that is newer is refused, as by every script.
return reply({count = meta.format})
