export const toKelvin = (celsius) => celsius + 273.15;
