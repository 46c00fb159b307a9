-- The caller's unread notices.
return reply({}, nil, {notices = json_list(unread_notices())})
