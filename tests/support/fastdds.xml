<?xml version="1.0" encoding="UTF-8"?>
<!-- Discovery is not mutual at once, and tests call a service the moment they find it. By default a Fast DDS
     server drops its reply if it has not found the caller within 0.1 s. These servers wait longer. -->
<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="service">
    <qos><reliability><max_blocking_time><sec>20</sec></max_blocking_time></reliability></qos>
  </data_writer>
</profiles>
